import { chmodSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withoutKey, withValue } from "../../src/input/json-edit.ts";
import { TypedJson } from "../../src/input/typed-json.ts";
import { refused } from "../support/refused.ts";
import { machine, signedIn, withToken } from "../support/world.ts";

const PROJECT = ".pentestctl.json";
const read = (path) => readFileSync(path, "utf8");
const sent = (world) => Object.fromEntries(world.tap.seen(/preview/).at(-1).query);

test("a value is set, read and unset", async () => {
  const here = machine();
  await here.ok("config set provider Jira");
  await here.ok("config set profiles.triage vulnerabilities:read, assets:read");
  expect((await here.ok("config get provider")).stdout).toBe("jira\n");
  expect((await here.ok("config get profiles.triage")).stdout).toBe("vulnerabilities:read,assets:read\n");
  expect((await here.ok("config get read-only")).stdout).toBe("false\n");
  for (const key of ["provider", "provider", "profiles.triage"]) await here.ok(`config unset ${key}`);
  expect((await here.run("config get provider")).code).toBe(6);
  expect(JSON.parse(read(join(here.config, "settings.json")))).toEqual({ version: 1, profiles: {} });
});

test("a flag beats a variable, then the project, then the user, and the list says which", async () => {
  const here = machine();
  const sourceOf = async (key, flags = "", env = {}) => {
    const { value, source, from } = (await here.ok(`config list --json ${flags}`, { env })).json.find(
      (row) => row.key === key,
    );
    return [value, source, from];
  };
  expect(await sourceOf("read-only")).toEqual([false, "default", null]);
  await here.ok("config set read-only false");
  expect(await sourceOf("read-only")).toEqual([false, "user", join(here.config, "settings.json")]);
  await here.ok("config set read-only true --project");
  expect(await sourceOf("read-only")).toEqual([true, "project", here.file(PROJECT)]);
  const env = { PENTESTCTL_READ_ONLY: "0" };
  expect(await sourceOf("read-only", "", env)).toEqual([false, "variable", "PENTESTCTL_READ_ONLY"]);
  expect(await sourceOf("read-only", "--read-only", env)).toEqual([true, "flag", "--read-only"]);
  expect((await here.ok("config list --project", { env })).rows).toEqual([
    ["read-only", "true", "project", here.file(PROJECT), ""],
  ]);
  expect((await here.ok("config set read-only no")).stderr).toContain("Here read-only is true, from");
});

test.each([
  ["provder jira", "did you mean provider?"],
  ["base-url https://a.example", "unknown key"],
  ["provider github", "unknown provider"],
  ["provider jira linear", "takes one value"],
  ["read-only maybe", "true or false"],
  ["read-only false --project", "cannot turn read-only off"],
  ["account work", "only a project sets account"],
  ["workspace https://a.example --project", "takes an id"],
  ["profiles.ReadOnly scans:write", "read-only is built in"],
  ["profiles.__proto__ scans:write", "cannot name a profile"],
  ["profiles.a vulnerabilites:read", "did you mean vulnerabilities:read?"],
])("`config set %s` is refused, and writes nothing", async (words, cause) => {
  const here = machine();
  expect(await here.run(`config set ${words}`)).toMatchObject(refused(cause));
  expect([existsSync(here.config), existsSync(here.file(PROJECT))]).toEqual([false, false]);
});

test.each(["", "--project"])("changes at the same time all hold: %j", async (where) => {
  const here = machine();
  const names = ["a", "b", "c", "d", "e", "f"];
  await Promise.all(names.map((name) => here.ok(`config set profiles.${name} audit:read ${where}`)));
  expect((await here.ok("config list")).stdout.match(/^profiles\./gm)).toHaveLength(names.length);
});

test("a project's first file goes to the repository's root", async () => {
  const here = machine();
  for (const folder of [".git", "a/b"]) mkdirSync(here.file(folder), { recursive: true });
  await here.ok("config set provider jira --project", { cwd: here.file("a/b") });
  expect(read(here.file(PROJECT))).toBe('{\n  "provider": "jira"\n}\n');
});

test("a change keeps a project's comments, line ends, mode and unknown keys, and can correct a value", async () => {
  const here = machine();
  const text = (provider) => `// Ours\r\n{\r\n\t"provider": "${provider}", // why\r\n\t"later": 1\r\n}\r\n`;
  chmodSync(here.file(PROJECT, text("jora")), 0o640);
  await here.ok("config set provider jira --project");
  expect(read(here.file(PROJECT))).toBe(text("jira"));
  if (process.platform !== "win32") expect(statSync(here.file(PROJECT)).mode & 0o777).toBe(0o640);
});

test.each([
  '{"provider": "jira",}',
  '{"provider": "jira", "collection": "1",\n}',
  '{\n  // why\n  "provider": "jira" // ours\n}',
  '{"collection": "1", "provider": "jira", "profiles": null}',
  "// nothing yet",
])("a key is removed from and added to %j", async (text) => {
  const here = machine();
  here.file(PROJECT, text);
  await here.ok("config unset provider --project");
  await here.ok("config set profiles.a audit:read --project");
  expect((await here.run("config get provider")).code).toBe(6);
  expect((await here.ok("config get profiles.a")).stdout).toBe("audit:read\n");
});

test("each comment stays with its key", async () => {
  const here = machine();
  here.file(PROJECT, '{\n  "provider": "jira", // ours\n  "workspace": "w" // production\n}\n');
  await here.ok("config set profiles.a webhooks audit:read --project");
  expect(read(here.file(PROJECT))).toBe(
    '{\n  "provider": "jira", // ours\n  "workspace": "w", // production\n  "profiles": {\n    "a": ["webhooks:read", "webhooks:write", "assets:read", "audit:read"]\n  }\n}\n',
  );
  here.file(PROJECT, '{\n  "provider": "jira", // ours\n  "workspace": "w"\n}\n');
  await here.ok("config unset workspace --project");
  expect(read(here.file(PROJECT))).toBe('{\n  "provider": "jira" // ours\n}\n');
});

test("whatever its layout, a change alters one key and loses no comment", () => {
  const gap = fc.constantFrom("", " ", "\n  ", "\r\n", " // a, }\n", "/* , */", "\u00A0");
  const gaps = fc.array(gap, { minLength: 20, maxLength: 20 });
  const check = (names, blanks, hasLastComma, name, value) => {
    const fields = names.map((one) => `_"${one}"_:_"old"_`).join(",");
    const left = [...blanks];
    const text = `_{${fields}${hasLastComma && fields ? "," : ""}_}_`.replaceAll("_", () => left.pop());
    const json = new TypedJson(text);
    const after = new TypedJson(value ? withValue(json, [name], value) : withoutKey(json, [name]));
    expect([after.problem, { ...after.fields }]).toEqual([undefined, { ...json.fields, [name]: value }]);
    const outside = (all) => all.replace(new RegExp(`"${name}"[^"]*"(old|new)"`), "").match(/\/\/ a|\/\* ,/g);
    expect(outside(after.text)).toEqual(outside(text));
  };
  const name = fc.constantFrom("a", "b", "c");
  fc.assert(
    fc.property(fc.uniqueArray(name), gaps, fc.boolean(), name, fc.constantFrom("new", undefined), check),
  );
});

describe("the user's file", () => {
  test("version 1 opens whole, and a change keeps its unknown fields", async () => {
    const here = machine();
    const stored = {
      ...JSON.parse(read(new URL("../fixtures/v1/settings.json", import.meta.url))),
      later: 1,
    };
    mkdirSync(here.config);
    writeFileSync(join(here.config, "settings.json"), JSON.stringify(stored));
    expect((await here.ok("config list --columns key,value")).stdout).toBe(
      "provider\tjira\ncollection\t10001\nread-only\ttrue\naccount\t\nworkspace\t\nsla\t\nmatch\t\nprofiles.triage\tvulnerabilities:read\n",
    );
    await here.ok("config set match loose");
    expect(JSON.parse(read(join(here.config, "settings.json")))).toEqual({ ...stored, match: "loose" });
  });

  test("a damaged one stops every command, since it may say read-only, and is never replaced", async () => {
    const world = await withToken();
    mkdirSync(world.config);
    writeFileSync(join(world.config, "settings.json"), '{"version": 1, "read-only": tr');
    for (const line of ["scans start --domain shop.acme.example", "config set provider jira"]) {
      expect(await world.run(line)).toMatchObject({ code: 1, stderr: expect.stringContaining("is damaged") });
    }
    expect((await world.ok("config list")).stderr).toContain("is damaged");
    expect(world.tap.requests).toEqual([]);
  });

  test("leaves the sign-ins as they were", async () => {
    const world = await signedIn();
    const before = read(join(world.config, "config.json"));
    await world.ok("config set provider jira");
    expect(read(join(world.config, "config.json"))).toBe(before);
  });
});

describe("tickets", () => {
  test("a stored collection applies only with the provider beside it", async () => {
    const world = await withToken();
    const target = async (flags = "") => (await world.ok(`tickets preview 1 ${flags}`)) && sent(world);
    expect((await world.ok("config set collection 10002")).stderr).toContain("not used until a provider");
    expect(await target("--provider jira")).toEqual({ provider: "jira" });
    await world.ok("config set provider jira");
    expect(await target()).toEqual({ provider: "jira", collection_id: "10002" });
    expect(await target("--provider linear")).toEqual({ provider: "linear" });
    expect(await target("--collection 10000")).toEqual({ provider: "jira", collection_id: "10000" });
    expect(await target("--no-collection")).toEqual({ provider: "jira" });

    world.file(PROJECT, '{"provider": "linear"}');
    expect(await target()).toEqual({ provider: "linear" });
    expect(await target("--provider jira")).toEqual({ provider: "jira", collection_id: "10002" });
    world.file(PROJECT, '{"collection": "10000"}');
    expect(await target()).toEqual({ provider: "jira", collection_id: "10002" });
    expect((await world.ok("config set provider linear")).stderr).toContain("Removed the collection 10002");
    expect(await target()).toEqual({ provider: "linear" });
  });

  test.each([
    "preview 1",
    "preview 1 3",
    "preview 1 3 --format markdown",
    "preview 1 --json",
    "push 1 --dry-run",
    "push 1 --yes",
    "push 1 --yes --json",
  ])("`tickets %s` says that its collection came from the project", async (line) => {
    const world = await withToken();
    world.file(PROJECT, '{"provider": "jira", "collection": 10002}');
    const { stdout, stderr } = await world.ok(`tickets ${line}`);
    expect(stdout + stderr).toContain(PROJECT);
    expect(sent(world).collection_id).toBe("10002");
  });

  test("a workspace's one provider need not be named, but one of two must", async () => {
    const world = await withToken();
    expect(await world.run("tickets preview 1")).toMatchObject({
      ...refused("missing --provider"),
      fix: expect.stringContaining("config set provider"),
    });
    expect(world.tap.requests.map(({ line }) => line)).toEqual(["GET /integrations"]);
    world.acme.providers = ["linear"];
    await world.ok("tickets preview 1");
    expect(sent(world)).toEqual({ provider: "linear" });
  });

  test.each([{ json: {} }, { status: 204 }, { status: 404, json: {} }])(
    "where the list of providers answers %j, it must be named",
    async (answer) => {
      const world = await withToken();
      world.tap.on(/integrations/, answer);
      expect(await world.run("tickets push 1 --yes")).toMatchObject(refused("missing --provider"));
    },
  );
});

test("a narrow terminal shows every scope of a profile, and names the files once", async () => {
  const here = machine();
  await here.ok("config set profiles.wide everyday webhooks tokens:write --project");
  const { stdout } = await here.ok("config list", { terminal: 60 });
  expect(stdout).toMatch(
    /\nprofiles.wide +scans:read +project\n(?: +\w+:\w+\n){9} +tokens:write\n\nProject: /,
  );
});

test("a workspace in the user's own settings, where it would pin nothing, stops every command", async () => {
  const world = await withToken();
  await world.ok("config set provider jira");
  world.file("config/settings.json", '{"version": 1, "workspace": "org_globex"}');
  expect([(await world.run("vulns list")).code, world.tap.requests]).toEqual([2, []]);
});
