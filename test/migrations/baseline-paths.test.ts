import { join } from "node:path";
import { expect, test } from "vitest";
import { code, releases } from "../support/releases.ts";

const fixture = (name) => join(import.meta.dirname, "../fixtures/v1", name);

test.each([
  ["./src/search.js", "lib\\keys.js"],
  ["src/search.js", "lib/keys.js"],
])(
  "version 1 hashed paths as they were spelled, and still excuses %s and %s once their scan is gone",
  async (...files) => {
    const world = await releases();
    for (const _ of files) world.scanWith([{}]);
    world.acme.findings.clear();
    world.acme.scans.length = 0;
    const { id } = world.scanWith(files.map((file) => code(file)));
    const { json } = await world.ok(
      `scans wait ${id} --fail-on high --baseline ${fixture("baseline-paths.json")} --json`,
    );
    expect(json.excused.length).toBe(2);
  },
);
