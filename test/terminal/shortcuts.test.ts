import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { compileJq } from "../../src/terminal/jq.ts";
import { readPath } from "../../src/terminal/jq-path.ts";
import { widthOf } from "../../src/terminal/width.ts";

// Common cases skip a library that is slow to start. These hold each shortcut to that library.

test("the width of every character is string-width's", () => {
  const all = Array.from({ length: 0x2800 }, (_, code) => `a${String.fromCharCode(code)}`);
  expect(all.filter((text) => widthOf(text) !== stringWidth(text))).toEqual([]);
});

const name = fc.constantFrom("a", "b", "_c1", "length", "constructor", "if", "1");
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(fc.constantFrom(null, true, false, 0, 8.1, -3, "", '\x1b[2J\n"é😀\u007f'), fc.string()),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(name, tie("value"), { maxKeys: 4 }),
  ),
}));

test.each([
  ".",
  ".a",
  ".[]",
  ".[0]",
  ".[1].b",
  ".[].a",
  ".a.b",
  ".a[]",
  ".[][]",
  ".[] | .length",
  ". | .constructor",
  ".if[0] |._c1",
])("the path %s gives what jq gives, and fails where jq does", async (path) => {
  expect([readPath(path), readPath(`(${path})`)]).toEqual([expect.any(Array), undefined]);
  const outcomes = [await compileJq(path), await compileJq(`(${path})`)].map((filter) => (json) => {
    try {
      return filter(json);
    } catch ({ code }) {
      return { code };
    }
  });
  fc.assert(
    fc.property(fc.array(value, { maxLength: 2 }), (inputs) => {
      const json = inputs.map((input) => `${JSON.stringify(input)}\n`).join("");
      expect(outcomes[0](json)).toEqual(outcomes[1](json));
    }),
    {
      numRuns: 25,
      examples: [[[[{ a: { b: [1] }, length: 2 }, { b: "x" }]]], [[{ a: { b: 1 }, if: [{ _c1: 2 }] }]]],
    },
  );
});

test.each([
  "",
  "..",
  ".a.",
  ".1",
  ".a-b",
  ".[-1]",
  ".[01]",
  ".a?",
  ".a,.b",
  ".a |",
  ".a || .b",
  ".a |= .b",
  ". a",
  ".a#",
  "a",
])("`%s` is left to jq", (expression) => expect(readPath(expression)).toBeUndefined());

test("a path keeps every digit of a number", async () => {
  expect((await compileJq(".[]"))("[12345678901234567891]")).toBe("12345678901234567891\n");
});
