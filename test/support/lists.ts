import { expect } from "vitest";

/** For a list command that has 31 rows to show, one more than its default limit. */
export async function expectLimits(world, list) {
  const count = async (flags) => (await world.ok(`${list} ${flags}`)).rows.length;
  expect([await count(""), await count("--limit 2"), await count("--all")], list).toEqual([30, 2, 31]);
}
