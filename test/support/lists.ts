import { expect } from "vitest";

/** For a list command that has 31 rows to show, one more than a terminal shows. */
export async function expectLimits(world, list) {
  const count = async (flags) => (await world.ok(`${list} ${flags}`)).rows.length;
  expect([await count(""), await count("--limit 2")], list).toEqual([31, 2]);
  const note = async (flags) => (await world.ok(`${list} ${flags}`, { terminal: 200 })).stderr;
  expect([await note(""), await note("--all")], list).toEqual([
    expect.stringContaining("Showing 30"),
    expect.not.stringContaining("Showing"),
  ]);
}
