import { expect, test } from "vitest";
import { until, withToken } from "../support/world.ts";

const MIB = 2 ** 20;
const BLANKS = Buffer.alloc(MIB, " ");
const ids = (count) => Array.from({ length: count }, (_, index) => `id_${index}`).join(" ");

test("of 16 endless answers at once, only one at a time is read beyond the shared room", async () => {
  const world = await withToken();
  const open = new Map();
  let mostLarge = 0;
  world.tap.on(/preview/, async ({ response }) => {
    open.set(response, 0);
    await until(() => world.tap.requests.length === 16);
    response.on("close", () => open.delete(response));
    const pour = (error) => {
      if (error || !open.has(response)) return;
      open.set(response, open.get(response) + 1);
      // Well above the shared room, and what the kernel buffers.
      mostLarge = Math.max(mostLarge, [...open.values()].filter((mib) => mib > 56).length);
      response.write(BLANKS, pour);
    };
    pour();
    return "handled";
  });
  const { code, json } = await world.run(
    `tickets preview ${ids(16)} --provider jira --concurrency 16 --timeout 100 --json`,
  );
  expect([code, mostLarge]).toEqual([1, 1]);
  expect(json.map(({ error }) => error.code)).toEqual(Array(16).fill("response_too_large"));
});

test("large answers that together exceed the shared room all arrive whole", async () => {
  const world = await withToken();
  world.tap.on(/preview/, async () => {
    await until(() => world.tap.requests.length === 6);
    return { body: `{"mode": "create", ${" ".repeat(12 * MIB)} "ticket": {}}` };
  });
  const { json } = await world.ok(`tickets preview ${ids(6)} --provider jira --json`);
  expect(json.map(({ mode }) => mode)).toEqual(Array(6).fill("create"));
});
