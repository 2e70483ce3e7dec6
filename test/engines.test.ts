import { readFileSync } from "node:fs";
import { join } from "node:path";
import { satisfies } from "semver";
import { expect, test } from "vitest";

const read = (name) => JSON.parse(readFileSync(join(import.meta.dirname, "..", name), "utf8"));

/** The releases that brought `zlib.crc32` and `URL.parse`, which the source calls. */
const NEEDED_BY_SOURCE = "^20.18 || >=22.2";

test("each Node that `engines` admits has what the source and every package need", () => {
  const releases = [20, 21, 22, 23, 24, 25].flatMap((major) =>
    Array.from({ length: 25 }, (_, minor) => `${major}.${minor}.0`),
  );
  const admitted = releases.filter((release) => satisfies(release, read("package.json").engines.node));
  const ranges = Object.values(read("package-lock.json").packages).flatMap(
    ({ engines }) => engines?.node ?? [],
  );
  expect(admitted).toEqual(expect.arrayContaining(["20.20.0", "22.13.0", "24.0.0"]));
  expect(
    [NEEDED_BY_SOURCE, ...ranges].filter((range) => !admitted.every((one) => satisfies(one, range))),
  ).toEqual([]);
});
