import { cpSync, existsSync, readFileSync, rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fill, withWorkspaceFile } from "../../support/workspaces.ts";

const any = fc.constantFrom;
const some = (...items) => fc.subarray(items.toSorted());
const mostly = (usual, rare) => fc.oneof({ arbitrary: any(usual), weight: 3 }, any(rare));

const LABELS = { business_unit: any(null, "retail", "payments"), tags: some("eu", "pci", "web") };
const DOMAINS = ["a.example", "b.example", "c.example"];
const USERS = DOMAINS.flatMap((domain) => [`${domain}/Admin`, `${domain}/Guest`]);
const REPOS = ["acme/one", "acme/three", "acme/two"];

/** For each kind: its names, its keys, and what a new record has where a key is left out. */
const KINDS = {
  repos: [
    REPOS,
    { provider: mostly("github", "gitlab"), ...LABELS, reviews: fc.boolean(), on_push: fc.boolean() },
    { provider: "github", business_unit: null, tags: [], reviews: true, on_push: true },
  ],
  domains: [
    DOMAINS,
    { type: mostly("web_app", "api"), context: any(null, "Cards", "Two\nlines"), ...LABELS },
    { type: "web_app", context: null, business_unit: null, tags: [] },
  ],
  test_users: [USERS, { username: any("kim", "lee"), notes: any(null, "Has orders") }, { notes: null }],
  schedules: [
    ["Nightly", "Weekly", "Monthly"],
    {
      cron: fc.integer({ min: 0, max: 59 }).map((minute) => `${minute} 2 * * 1`),
      timezone: any("UTC", "Europe/Berlin"),
      paused: fc.boolean(),
      domains: some(...DOMAINS),
      repos: some(...REPOS),
      test_users: some(...USERS),
      tier: any("lite", "ultra"),
      focus: any(null, "Payments"),
    },
    {
      paused: false,
      domains: [],
      repos: [],
      test_users: [],
      tier: "ultra",
      focus: null,
      notification_emails: [],
    },
  ],
  reviews: [[""], { block: fc.boolean(), blocking_severities: some("critical", "high", "low") }],
  policies: [
    ["no-mail", "no-writes"],
    { rule: any("Never", "Not ever"), active: fc.boolean() },
    { active: true, metadata: {} },
  ],
  webhooks: [
    ["https://hooks.example.com/a", "https://hooks.example.com/b"],
    { events: any(["*"], ["scan.completed", "scan.failed"]), active: fc.boolean() },
    { active: true },
  ],
};
const PRUNABLE = ["repos", "domains", "test_users", "schedules", "policies", "webhooks"];
const NEEDED = ["username", "cron", "timezone", "rule", "events"];

const recordsOf = (isWhole) => {
  const kinds = Object.entries(KINDS).map(([kind, [names, keys]]) => {
    const requiredKeys = Object.keys(keys).filter((key) => isWhole || NEEDED.includes(key));
    const one = (name) =>
      fc.option(
        fc.record(keys, { requiredKeys }).map((values) => ({ name, ...values })),
        { freq: 4 },
      );
    return [kind, fc.tuple(...names.map(one)).map((records) => records.filter(Boolean))];
  });
  return fc.record(Object.fromEntries(kinds));
};

const namesOf = (records) => records.map(({ name }) => name);
const homeOf = (user) => user.split("/")[0];

/** Drops what names a record that will not be there. `before` is what the platform has besides. */
function consistent(records, before = { repos: [], domains: [], test_users: [], schedules: [] }) {
  const test_users = records.test_users.filter(({ name }) => namesOf(records.domains).includes(homeOf(name)));
  const all = { ...records, test_users };
  const known = (kind, names) =>
    names?.filter((name) => namesOf([...all[kind], ...before[kind]]).includes(name));
  const schedules = records.schedules.flatMap((schedule) => {
    const [domains, repos] = [known("domains", schedule.domains), known("repos", schedule.repos)];
    const old = before.schedules.find(({ name }) => name === schedule.name);
    const [onDomains, onRepos] = [domains ?? old?.domains ?? [], repos ?? old?.repos ?? []];
    const users = known("test_users", schedule.test_users)?.filter((user) =>
      onDomains.includes(homeOf(user)),
    );
    return onDomains.length + onRepos.length > 0 ? { ...schedule, domains, repos, test_users: users } : [];
  });
  return JSON.parse(JSON.stringify({ ...all, schedules }));
}

/** Mends a case as its errors would ask, so that nothing stands in its way: all that depends on something is named. */
function careful({ before, named, prune: asked }) {
  const prune = asked.filter((kind) => named[kind === "test_users" ? "domains" : kind].length > 0);
  if (prune.includes("domains") && !prune.includes("test_users")) prune.push("test_users");
  const isReplaced = (name) =>
    named.domains.some(
      (one) =>
        one.name === name && one.type && one.type !== before.domains.find((old) => old.name === name).type,
    );
  const unnamed = (kind) => before[kind].filter(({ name }) => !namesOf(named[kind]).includes(name));
  const test_users = unnamed("test_users").flatMap(({ name, username }) =>
    isReplaced(homeOf(name)) ? { name, username } : [],
  );
  const targetsOf = (name) => {
    const { domains, repos, test_users } = before.schedules.find((one) => one.name === name) ?? {};
    return { name, domains, repos, test_users };
  };
  const schedules = [
    ...named.schedules.map((one) => ({ ...targetsOf(one.name), ...one })),
    ...(prune.includes("schedules") ? [] : namesOf(unnamed("schedules")).map(targetsOf)),
  ];
  const staying = Object.fromEntries(
    Object.entries(before).map(([kind, all]) => [kind, prune.includes(kind) ? [] : all]),
  );
  const mended = consistent(
    { ...named, test_users: [...named.test_users, ...test_users], schedules },
    staying,
  );
  return { named: mended, prune, isCareful: mended.schedules.length === schedules.length };
}

const CASES = fc
  .record({
    start: recordsOf(true),
    named: recordsOf(false),
    prune: fc.oneof(any([], PRUNABLE), some(...PRUNABLE)),
    killAtWrites: fc.array(fc.integer({ min: 1, max: 6 }), { minLength: 1, maxLength: 3 }),
    seed: fc.nat(),
    isMended: mostly(true, false),
  })
  .map(({ start, named, isMended, ...rest }) => {
    const before = consistent(start);
    // What no file can say, and so must outlast every change.
    for (const user of before.test_users) user.password = "old password";
    for (const schedule of before.schedules) schedule.notification_emails = ["security@acme.example"];
    for (const policy of before.policies) policy.metadata = { owner: "security" };
    const plain = { before, named: consistent(named, before), ...rest };
    return isMended ? { ...plain, ...careful(plain) } : plain;
  });

function fileOf({ repos, domains, test_users, schedules, reviews, policies, webhooks }) {
  const usersOf = (domain) =>
    test_users
      .filter(({ name }) => homeOf(name) === domain)
      .map(({ name, ...rest }) => ({ label: name.split("/")[1], password_env: "PENTEST_PASSWORD", ...rest }));
  return {
    repos,
    domains: domains.map((domain) => ({ ...domain, test_users: usersOf(domain.name) })),
    schedules,
    reviews: reviews.map(({ name: _, ...rest }) => rest)[0],
    policies: Object.fromEntries(policies.map(({ name, ...rest }) => [name, rest])),
    webhooks: webhooks.map(({ name, ...rest }) => ({ url: name, ...rest })),
  };
}

/** What the docs promise, worked out from the names alone. A record that is made anew has any id. */
function expectedOf(before, named, prune) {
  const after = {};
  const isRemade = (kind, name) =>
    !before[kind].some(
      (one) => one.name === name && one.id === after[kind].find((it) => it.name === name)?.id,
    );
  const forcesNew = {
    repos: (old, next) => old.provider !== next.provider,
    domains: (old, next) => old.type !== next.type,
    test_users: ({ name }) => isRemade("domains", homeOf(name)),
    schedules: (old, next) =>
      old.focus !== next.focus || (old.domains.length === 0) !== (next.domains.length === 0),
  };
  for (const [kind, [, , defaults]] of Object.entries(KINDS)) {
    const listed = named[kind].map((entry) => {
      const old = before[kind].find(({ name }) => name === entry.name);
      const next = { ...(old ?? defaults), ...entry };
      if (!old || forcesNew[kind]?.(old, next)) next.id = expect.any(String);
      if (kind === "test_users") next.password = "new password";
      if (kind === "schedules")
        next.test_users = next.test_users.filter((user) => next.domains.includes(homeOf(user)));
      return next;
    });
    const isOutside = ({ name }) =>
      kind === "test_users" && !namesOf(named.domains).includes(homeOf(name)) && !prune.includes("domains");
    const others = before[kind].filter(({ name }) => !namesOf(listed).includes(name));
    after[kind] = [...listed, ...others.filter((one) => !prune.includes(kind) || isOutside(one))];
  }
  return after;
}

const sorted = (state) =>
  Object.fromEntries(
    Object.entries(state).map(([kind, records]) => [
      kind,
      records.toSorted((a, b) => a.name.localeCompare(b.name)),
    ]),
  );

/**
 * Runs a line, and kills it at its nth write, which the platform may or may not have got. From then on no request
 * arrives, and afterwards the disk is as it was at that moment.
 */
async function runKilled(world, line, nth) {
  const folders = [world.config, world.file("secrets")];
  const copy = (from, to) => {
    rmSync(to, { recursive: true, force: true });
    try {
      if (existsSync(from)) cpSync(from, to, { recursive: true });
    } catch (error) {
      // A rename that was under way has taken a draft from under the copy.
      if (error.code !== "ENOENT") throw error;
      copy(from, to);
    }
  };
  let writes = 0;
  world.tap.on(/./, async ({ line: request, pass }) => {
    if (writes < nth && (request.startsWith("GET") || ++writes < nth)) return;
    if (writes++ === nth) {
      for (const folder of folders) copy(folder, `${folder}.killed`);
      if (nth % 3) await pass().catch(() => {});
    }
    return { status: 401, json: { detail: "This process is dead" } };
  });
  const result = await world.run(line);
  world.tap.rules.shift();
  if (writes < nth) return { ...result, wasKilled: false };
  for (const folder of folders) copy(`${folder}.killed`, folder);
  return { wasKilled: true };
}

/** Runs until a line ends with a verdict, and takes the printed fix for a lost secret. */
async function runToVerdict(world, line) {
  for (let runs = 0; runs < 25; runs++) {
    const result = await world.run(line);
    if (![1, 7, 8].includes(result.code)) return result;
    if (result.code === 1) expect(result.fix, result.stderr).toBe(`pentestctl ${line}`);
    if (result.fix?.includes("webhooks rotate")) await world.run(result.fix.replace("pentestctl ", ""));
  }
  throw new Error(`${line} does not converge`);
}

async function applyThroughTrouble({ before: start, named, prune, killAtWrites, seed, isCareful }, seen) {
  const world = await withWorkspaceFile(fileOf(named), { failRate: 0.1, seed });
  world.env.PENTEST_PASSWORD = "new password";
  fill(world.acme, start);
  const before = world.state();
  const pruning =
    prune.length > 0 ? ` --prune ${Object.keys(KINDS).filter((kind) => prune.includes(kind))}` : "";
  const line = `${world.look}${pruning} --secret-dir ${world.file("secrets")} --yes`;

  const doubled = new Set();
  const noteDoubles = () => {
    for (const records of Object.values(world.state()))
      for (const name of namesOf(records).filter((one, at, all) => all.indexOf(one) < at)) doubled.add(name);
  };
  world.tap.on(/./, () => void noteDoubles());
  for (const nth of killAtWrites) if ((await runKilled(world, line, nth)).wasKilled) seen.kills++;
  const { code, stderr } = await runToVerdict(world, line);
  // Whatever was still on its way has landed by now.
  world.clock.advance(60_000);
  await new Promise(setImmediate);
  noteDoubles();
  expect([...doubled]).toEqual([]);

  if (code === 2) {
    expect(stderr).toMatch(
      isCareful ? /would double/ : /cannot be \w+, since|would (delete|double|do nothing)/,
    );
    expect(world.state()).toEqual(before);
    return;
  }
  expect(code, stderr).toBe(0);
  const expected = expectedOf(before, named, prune);
  expect(sorted(world.state())).toEqual(sorted(expected));
  for (const { id, meta } of world.acme.webhooks.filter(
    (one) => !before.webhooks.some((old) => old.id === one.id),
  ))
    expect(readFileSync(world.file(`secrets/${id}.secret`), "utf8")).toBe(meta.secret);
  expect((await runToVerdict(world, `${world.look}${pruning} --check`)).code).toBe(0);
  const { stdout } = await runToVerdict(world, "export");
  world.write(stdout);
  expect((await runToVerdict(world, `${world.look} --check`)).code, stdout).toBe(0);

  seen.converged++;
  for (const [kind, records] of Object.entries(before)) {
    const now = world.state()[kind];
    if (records.some(({ id, name }) => now.some((one) => one.name === name && one.id !== id)))
      seen.replaced.add(kind);
    if (records.some(({ name }) => !namesOf(now).includes(name))) seen.pruned.add(kind);
  }
}

test("a random file converges on a random workspace, through failed requests and kills", async () => {
  const seen = { converged: 0, kills: 0, replaced: new Set(), pruned: new Set() };
  const numRuns = Number(process.env.WORKSPACES ?? 60);
  await fc.assert(
    fc.asyncProperty(CASES, (one) => applyThroughTrouble(one, seen)),
    { seed: Number(process.env.SEED ?? 30), numRuns, endOnFailure: true },
  );
  // The cases must not be mostly refused, or too plain.
  expect(seen.converged).toBeGreaterThan(numRuns / 2);
  expect(seen.kills).toBeGreaterThan(numRuns / 2);
  expect([seen.replaced.size, seen.pruned.size]).toEqual([4, 6]);
});
