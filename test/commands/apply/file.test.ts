import { readFileSync, statSync } from "node:fs";
import Ajv from "ajv";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { asYaml } from "../../../src/domain/plan/views/file.ts";
import { policiesOf } from "../../../src/sandbox/routes/knowledge/policies.ts";
import { refused } from "../../support/refused.ts";
import { writesOf } from "../../support/webhooks.ts";
import { withWorkspaceFile } from "../../support/workspaces.ts";

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");
const [, EXAMPLE] = read("docs/workspace.md").match(/```yaml\n(.*?)```/s);
const isValid = new Ajv().compile(JSON.parse(read("schemas/workspace.schema.json")));

test.each([
  ["domains:", "domans:", 'line 5: unknown key "domans"; did you mean domains?'],
  ["repos:", "repositories:", 'line 3: unknown key "repositories"; did you mean repos?'],
  ["reviews: {", "test_users: []\nreviews: {", "line 12: test_users stands within an entry of domains"],
  ["reviews: {", "<<<<<<< HEAD\nreviews: {", "line 12: this line marks a merge conflict"],
  ['"0 2 * * 1"', "*/5 * * * *", "line 11: text that starts with * needs quotes"],
  [
    "domains:\n",
    "domains:\n  - name: pay.acme.example\n    type: web_app\n",
    "line 8: the entry at line 6 has the same name",
  ],
  ["timezone:", "time_zone:", 'line 11: unknown key "time_zone"; did you mean timezone?'],
  [
    "password_env: PENTEST_PAY_ADMIN",
    "password: MARKER",
    'line 9: unknown key "password"; did you mean password_env?',
  ],
  [
    "PENTEST_PAY_ADMIN",
    "MARKER",
    "line 9: password_env takes the name of a variable that starts with PENTEST_",
  ],
  ["PENTEST_PAY_ADMIN", "PENTESTCTL_TOKEN", "line 9: password_env takes the name"],
  ["provider: github", "provider: gihtub", 'line 4: unknown provider "gihtub"; did you mean github?'],
  ["type: web_app", "type: webapp", 'line 7: unknown type "webapp"; did you mean web_app?'],
  ["[critical]", "[critcal]", 'line 12: unknown severity "critcal"; did you mean critical?'],
  ["retail", "retial", "line 4: no asset is in the business unit retial; did you mean retail?"],
  [
    "Europe/Berlin",
    "Berlin",
    'line 11: timezone takes a zone such as Europe/Berlin or UTC, not "Berlin"; did you mean Europe/Berlin?',
  ],
  ["0 2 * * 1", "0 2 * *", "line 11: cron takes five fields"],
  ['cron: "0 2 * * 1", ', "", "line 11: this entry has no cron, which a new schedule needs"],
  [
    "[pay.acme.example]",
    "[pay.acme.exmaple]",
    "line 11: neither the file nor the platform has the domain pay.acme.exmaple; did you mean pay.acme.example?",
  ],
  [", domains: [pay.acme.example], test_users: [Admin]", "", "line 11: this schedule tests nothing"],
  ["[Admin]", "[Admn]", "line 11: no domain of this schedule has the test user Admn; did you mean Admin?"],
  ["name: pay.acme.example", "name: pay.acme.example/cart", "line 6: a domain is a host's name alone"],
  ["name: acme/shop", "name: shop", 'line 4: "shop" is not one repository'],
  ["reviews: true", "reviews: maybe", "line 4: reviews takes true or false"],
  ["tags: [web]", "tags: ", "line 4: tags is empty; [] stands for none"],
  ["type: web_app", "type: null", "line 7: type cannot be null"],
  ["admin@acme.example", '"{{ user }}"', "line 9: username holds a variable"],
  [
    "repos:\n",
    "repos:\n  - {name: ACME/Shop, provider: github}\n",
    "line 5: the entry at line 4 has the same name and provider",
  ],
  [
    "repos:\n",
    "repos:\n  - {name: acme/shop}\n",
    "line 4: several repositories have this name, and this entry does not say which",
  ],
  [
    "policies: {no-production-writes: Never change data in production}",
    "policies: [a]",
    'line 13: policies takes lines of "key: value"',
  ],
])("with %j as %j, nothing is changed, and the error has the line", async (right, wrong, cause) => {
  const world = await withWorkspaceFile(EXAMPLE.replace(right, wrong));
  const result = await world.run(world.line, { env: { PENTEST_PAY_ADMIN: "a password" } });
  expect([result, writesOf(world)]).toMatchObject([refused(`workspace.yaml, ${cause}`), []]);
  expect(result.stderr).not.toContain("MARKER");
});

test("names and values may be typed as on the command line", async () => {
  const world = await withWorkspaceFile(EXAMPLE);
  const plan = async () => (await world.ok(`${world.look} --dry-run --json`)).json;
  const clean = await plan();
  const typed = EXAMPLE.replace("acme/shop, provider: github", '"git@github.com:acme/shop.git"')
    .replace("name: pay.acme.example", "name: https://Pay.Acme.Example/")
    .replace("retail, tags: [web], reviews: true", "Retail, tags: web, reviews: on")
    .replace("web_app", "Web App")
    .replace("Europe/Berlin", "europe/berlin")
    .replace("[critical]", "CRITICAL")
    .replace("[Admin]", "admin");
  world.write(typed.replaceAll("\n", "\r\n"));
  expect(await plan()).toEqual(clean);
});

test("free text keeps the joiners of an emoji, and may quote a variable", async () => {
  const context = "Ask 👩\u200D🔧 about {{ name }}";
  const world = await withWorkspaceFile(`domains:\n- name: shop.acme.example\n  context: ${context}`);
  await world.ok(world.line);
  expect(world.acme.domains[0].context).toBe(context);
});

test("the JSON Schema takes the example and an export, and refuses a misspelt key or value", async () => {
  const world = await withWorkspaceFile("");
  for (const text of [EXAMPLE, (await world.ok("export")).stdout])
    expect([isValid(parse(text)), isValid.errors]).toEqual([true, null]);
  for (const [right, wrong] of [
    ["username", "user"],
    ["web_app", "webapp"],
    ["PENTEST_PAY", "AWS"],
  ])
    expect(isValid(parse(EXAMPLE.replace(right, wrong)))).toBe(false);
});

describe("export", () => {
  test("writes a private, sorted file that another workspace can be made from", async () => {
    const world = await withWorkspaceFile("");
    const path = world.file("workspace.yaml");
    const { json } = await world.ok(`export --output ${path} --json`);
    expect([json, statSync(path).mode & 0o777]).toMatchObject([
      { repos: 2, test_users: 2, schedules: 2 },
      0o600,
    ]);
    const text = readFileSync(path, "utf8");
    expect(text).not.toContain("made-up");
    for (const records of [
      world.acme.repositories,
      world.acme.domains,
      world.users,
      world.schedules,
      policiesOf(world.acme),
    ])
      records.length = 0;
    await world.ok(world.line, {
      env: Object.fromEntries(text.match(/PENTEST_\w+/g).map((name) => [name, "a password"])),
    });
    expect((await world.ok("export")).stdout).toBe(text);
  });

  test("of a thousand records of each kind can be read again", async () => {
    const world = await withWorkspaceFile("");
    const { repos, domains, schedules } = (await world.ok("export --json")).json;
    const thousand = (entry) => Array.from({ length: 1000 }, () => structuredClone(entry));
    const domain = { ...domains[1], test_users: domains[1].test_users.slice(1) };
    world.write(
      asYaml({ repos: thousand(repos[0]), domains: thousand(domain), schedules: thousand(schedules[0]) }),
    );
    expect(await world.run(`${world.look} --check`)).toMatchObject(refused("has the same name and provider"));
  });

  test("--only needs only the scopes of its kinds, and keeps what they stand within", async () => {
    const world = await withWorkspaceFile("", { scopes: ["assets:read", "test_users:read"] });
    expect(Object.keys((await world.ok("export --only repos --json")).json)).toEqual(["version", "repos"]);
    const { domains } = (await world.ok("export --only test_users --json")).json;
    expect(domains.map((domain) => Object.keys(domain))).toEqual([["name", "test_users"]]);
    expect(await world.run("export")).toMatchObject({ code: 5, stdout: "" });
  });

  test.each([
    ["policies: {no-production-writes: {active: true}}", "--only repos", "has policies"],
    ["repos: [{name: acme/new}]", "", "has entries that differ"],
    ["workspace: org_globex\nrepos: []", "", "names the workspace org_globex"],
    [
      "domains: [{name: shop.acme.example, test_users: [{label: Shopper, password_env: PENTEST_MINE}]}]",
      "",
      "its own for password_env",
    ],
  ])("does not wipe the file %j", async (text, flags, cause) => {
    const world = await withWorkspaceFile(text);
    const path = world.file("workspace.yaml");
    expect([await world.run(`export --output ${path} ${flags}`), readFileSync(path, "utf8")]).toMatchObject([
      refused(cause),
      text,
    ]);
  });

  test("gives records of one name their ids, by which a file can rename them", async () => {
    const world = await withWorkspaceFile("");
    world.schedules[1].name = world.schedules[0].name;
    world.users[1].label = "shopper";
    world.schedules[0].meta.options.test_user_ids = [world.users[1].id];
    const { json, stderr } = await world.ok("export --json");
    world.write(json);
    await world.ok(`${world.look} --check --prune schedules,test_users`);
    Object.assign(json.schedules[1], { name: "Other", focus: "Money" });
    world.write(json);
    expect(await world.run(world.line)).toMatchObject(refused("which cannot have this id"));
    json.schedules[1].focus = null;
    world.write(json);
    await world.ok(world.line);
    await world.ok(`${world.look} --check --prune schedules`);
    world.write({ schedules: [{ id: "sched_00000000", name: "Other", paused: false }] });
    expect(await world.run(world.line)).toMatchObject(refused("has no schedule with this id"));
    expect([stderr, world.state().schedules]).toMatchObject([
      "",
      [{ name: "Weekly shop pentest" }, { name: "Other" }],
    ]);
  });

  test("has no drift, whatever the platform holds", async () => {
    const world = await withWorkspaceFile("");
    const odd = fc.constantFrom(
      "null",
      "no",
      "1e3",
      "*a",
      " a ",
      "a, b",
      "a: b",
      "#",
      "“a”",
      "a\u00A0b",
      "\u001b[2J",
      "a\nb",
      "a/b",
      "a@b",
      "<<",
      "__proto__",
      "{{a}}",
      '""',
    );
    const text = fc.oneof(
      odd,
      fc.string({ unit: "grapheme", minLength: 1 }).filter((one) => /\w/.test(one)),
    );
    const [[schedule], [user], [policy]] = [world.schedules, world.users, policiesOf(world.acme)];
    const { options } = schedule.meta;
    // An asset that is gone, a connector's test user, and what our own flags would refuse.
    Object.assign(options, { repository_ids: ["repo_00000000"], test_user_ids: [user.id, "tuser_00000000"] });
    Object.assign(schedule, { cron: "@weekly", timezone: "EST" });
    world.acme.repositories[0].provider = "gitea";
    const property = fc.asyncProperty(
      fc.array(text, { minLength: 6, maxLength: 6 }),
      fc.constantFrom("", "--json"),
      async ([a, b, c, d, e, f], format) => {
        Object.assign(world.acme.domains[0], { context: a, tags: [b, c] });
        [user.label, schedule.name, policy.policy_key, options.focus] = [d, e, f, a];
        const { stdout, stderr } = await world.ok(`export ${format}`);
        expect([stdout, stderr]).toEqual([expect.not.stringMatching(/[^\P{Cc}\n]/u), ""]);
        await world.ok("apply - --check --prune repos,domains,test_users,schedules,policies", {
          stdin: stdout,
        });
      },
    );
    await fc.assert(property, { seed: 30, numRuns: 80 });
  });
});
