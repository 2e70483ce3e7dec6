import stringWidth from "string-width";
import { expect, test } from "vitest";
import { widthOf } from "../../src/terminal/width.ts";

test("the width of every character is string-width's, although Latin text is measured without it", () => {
  const all = Array.from({ length: 0x2800 }, (_, code) => `a${String.fromCharCode(code)}`);
  expect(all.filter((text) => widthOf(text) !== stringWidth(text))).toEqual([]);
});
