import fc from "fast-check";
import { expect, test } from "vitest";
import { Details } from "../../../src/domain/findings/details.ts";
import { baselineOf } from "../../../src/domain/gate/baseline.ts";
import { formatBaseline, parseBaseline } from "../../../src/domain/gate/baseline-file.ts";
import { compare, isNew } from "../../../src/domain/vulnerabilities/compare.ts";
import { ids, releases } from "../../support/releases.ts";

const SEVERITIES = ["critical", "high", "medium", "low"];

/** Few values, so that findings often agree in most of them. */
const draft = fc.record({
  title: fc.constantFrom("XSS", "XSS", " xss", "Script injection"),
  target: fc.constantFrom("a", "a", "a", "a", "b", null),
  method: fc.constantFrom("GET", "GET", "get", "POST"),
  endpoint: fc.constantFrom("/a", "/a", "/a", "/A", null),
  finding_type: fc.constantFrom("live_pentest", "code", "code"),
  code_file: fc.constantFrom("a.ts", "a.ts", "b.ts", null),
  cwe: fc.constantFrom("CWE-79", "CWE-79", "CWE-89", null),
  severity: fc.constantFrom(...SEVERITIES),
  status: fc.constantFrom("open", "open", "open", "ignored", "fixed"),
});

const scanOf = (scan_id) =>
  fc.array(draft, { maxLength: 12, size: "max" }).map((drafts) =>
    drafts.map((one, index) => ({
      ...one,
      id: `${scan_id}${index}`,
      scan_id,
      code_file: one.finding_type === "code" ? one.code_file : null,
    })),
  );

const shuffled = (items) => fc.shuffledSubarray(items, { minLength: items.length });

const scenario = fc
  .record({ olds: scanOf("old"), news: scanOf("new"), match: fc.constantFrom("exact", "loose") })
  .chain((some) =>
    fc.record({ given: fc.constant(some), olds: shuffled(some.olds), news: shuffled(some.news) }),
  );

const rowsOf = (findings) => findings.map(({ cwe: _, code_file: __, ...row }) => row);

/** Matches rows as a list gives them, on a platform that has their details. */
async function matched({ olds, news, match }, { wanted = news, byFile = false } = {}) {
  const api = {
    options: { concurrency: 8 },
    get: async (path) => [...olds, ...news].find(({ id }) => path.endsWith(`/${id}`)),
  };
  const details = new Details(Object.assign(api, { quietly: api }));
  const baseline = byFile
    ? parseBaseline(Buffer.from(await formatBaseline(details, rowsOf(olds), 0)), "file")
    : baselineOf({ id: "old" }, rowsOf(olds));
  const compared = await compare({ details, match }, baseline, rowsOf(wanted), rowsOf(news));
  const outcomes = compared.map((one) => [
    one.finding.id,
    { isNew: isNew(one), kind: one.likeness?.kind, twin: one.likeness?.twin?.id },
  ]);
  return Object.fromEntries(outcomes);
}

/** Also fails if the cases were too tame to excuse many findings. */
async function holds(check, options) {
  let excused = 0;
  await fc.assert(
    fc.asyncProperty(scenario, async ({ given, ...inAnotherOrder }) => {
      const result = await matched(given);
      excused += Object.values(result).filter((one) => !one.isNew).length;
      await check(result, given, { ...given, ...inAnotherOrder });
    }),
    options,
  );
  expect(excused).toBeGreaterThan((options?.numRuns ?? 300) / 5);
}

test("no old finding is the twin of two new ones", () =>
  holds((result) => {
    const twins = Object.values(result).flatMap(({ twin }) => twin ?? []);
    expect(twins).toEqual([...new Set(twins)]);
  }));

test("the order of either list changes no pair", () =>
  holds(async (result, _, inAnotherOrder) => expect(await matched(inAnotherOrder)).toEqual(result)));

test("nothing is excused by a twin that differs in endpoint, file or target, is milder, or was fixed", () =>
  holds((result, { olds, news }) => {
    for (const finding of news.filter(({ id }) => !result[id].isNew)) {
      const twin = olds.find(({ id }) => id === result[finding.id].twin);
      const placeOf = ({ endpoint, code_file, target, method }) => [
        endpoint,
        code_file,
        target,
        method.toUpperCase(),
      ];
      expect(placeOf(finding)).toEqual(placeOf(twin));
      expect(SEVERITIES.indexOf(finding.severity)).toBeGreaterThanOrEqual(SEVERITIES.indexOf(twin.severity));
      expect([finding.target, twin.status]).not.toContain(null);
      expect(twin.status).not.toBe("fixed");
    }
  }));

test("a gate that asks about some findings gets the same answers as a diff", () =>
  holds(async (result, given) => {
    const wanted = given.news.filter(({ severity }) => severity === "high" || severity === "low");
    expect(await matched(given, { wanted })).toEqual(
      Object.fromEntries(wanted.map(({ id }) => [id, result[id]])),
    );
  }));

test("a baseline file is the same in any order, and excuses only what one of its findings would", () =>
  holds(async (_, given, inAnotherOrder) => {
    const live = (some) => ({ ...some, olds: some.olds.filter(({ status }) => status !== "fixed") });
    const byFile = await matched(live(given), { byFile: true });
    expect(await matched(live(inAnotherOrder), { byFile: true })).toEqual(byFile);
    const excused = given.news.filter(({ id }) => !byFile[id].isNew);
    expect(excused.length).toBeLessThanOrEqual(live(given).olds.length);
    for (const finding of excused) {
      const alone = await Promise.all(
        live(given).olds.map((old) => matched({ ...given, olds: [old], news: [finding] })),
      );
      expect(alone.some((result) => !result[finding.id].isNew)).toBe(true);
    }
  }));

test("the command line, against a platform that lists in any order, gives those pairs", async () => {
  const world = await releases();
  await holds(
    async (result, _, { olds, news, match }) => {
      world.acme.findings.clear();
      const [older, newer] = [olds, news].map((findings) =>
        world.scanWith(
          findings.map(({ scan_id: _, cwe, code_file, ...row }) => ({ ...row, detail: { cwe, code_file } })),
        ),
      );
      const { json } = await world.ok(`scans diff ${older.id} ${newer.id} --match ${match} --json`);
      const repeats = Object.entries(result).flatMap(([id, one]) => (one.isNew ? [] : [[id, one.twin]]));
      expect(Object.fromEntries(json.repeated.map(({ id, repeats }) => [id, repeats]))).toEqual(
        Object.fromEntries(repeats),
      );
      expect(ids([...json.new, ...json.repeated]).sort()).toEqual(ids(news).sort());
    },
    { numRuns: 40 },
  );
});
