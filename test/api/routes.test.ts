import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { endpointOf, OPERATIONS, unfilled } from "../../src/api/operations.ts";
import { defineCommand } from "../../src/cli/command.ts";

test("a mistyped route does not compile", () => {
  const tsc = join(import.meta.dirname, "../../node_modules/typescript/bin/tsc");
  const { status, stdout } = spawnSync(process.execPath, [tsc, "-p", import.meta.dirname], {
    encoding: "utf8",
  });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});

test("each endpoint is in the table once, and each list says how it pages", () => {
  expect(new Set(OPERATIONS.map(endpointOf)).size).toBe(OPERATIONS.length);
  expect(OPERATIONS.filter((key) => key.endsWith(".list") && !unfilled(key).paging)).toEqual([]);
});

test("a command's scopes default to those of its operations", () => {
  const operations = ["scans.cancel", "scans.get", "scans.list", "session.get", "tickets.push"];
  expect(defineCommand({ operations }).scopes).toEqual([
    "scans:write",
    "scans:read",
    "vulnerabilities:write",
  ]);
  expect(defineCommand({ operations, scopes: ["scans:write"] }).scopes).toEqual(["scans:write"]);
});
