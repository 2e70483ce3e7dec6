import { expect, test } from "vitest";
import { nameProblem } from "../../src/storage/file-names.ts";

test.each([
  ["nul.txt", "not a regular file"],
  [".\\CON", "not a regular file"],
  ["C:com1", "not a regular file"],
  ["\\\\.\\pipe\\a", "not a regular file"],
  ["report 10:30.pdf", "no :"],
  ["C:\\a\\b.txt:stream", "no :"],
  ["what?.pdf", "no ?"],
  ['C:\\a" --yes', 'no "'],
  ["secret.", "at the end"],
  ["a\\secret ", "at the end"],
])("%j is no name for a file on Windows, and is one on Linux", (path, problem) => {
  expect(nameProblem(path, "win32")).toContain(problem);
  expect(nameProblem(path, "linux")).toBeUndefined();
});

test.each([
  "C:\\a\\b.txt",
  "C:b.txt",
  "C:/a/.b",
  "\\\\?\\C:\\a\\b",
  "\\\\host\\share\\b",
  "..\\null.txt",
  "größe 1",
])("%j is a name for a file on Windows", (path) => expect(nameProblem(path, "win32")).toBeUndefined());
