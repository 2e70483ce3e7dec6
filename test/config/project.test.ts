import { chownSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { installed } from "../support/processes.ts";
import { refused } from "../support/refused.ts";
import { serve } from "../support/servers.ts";
import { machine, signedIn, signedOut, withToken } from "../support/world.ts";

const PROJECT = ".pentestctl.json";
const project = (here, fields) => here.file(PROJECT, JSON.stringify(fields, null, 2));
const providerIn = async (here, folder) =>
  (await here.run("config get provider", { cwd: here.file(folder) })).stdout.trim();

describe("which file is in force", () => {
  test("the nearest, and none above the repository's root", async () => {
    const here = machine();
    for (const folder of ["loose", "repo/.git", "repo/app/src", "repo/module"])
      mkdirSync(here.file(folder), { recursive: true });
    project(here, { provider: "jira" });
    expect([await providerIn(here, "loose"), await providerIn(here, "repo/app")]).toEqual(["jira", ""]);
    here.file(`repo/${PROJECT}`, '{"provider": "jira"}');
    here.file(`repo/app/${PROJECT}`, '{"provider": "linear"}');
    here.file("repo/module/.git", "gitdir: ../.git/modules/module");
    expect(
      await Promise.all(["repo", "repo/app/src", "repo/module"].map((at) => providerIn(here, at))),
    ).toEqual(["jira", "linear", ""]);
  });

  test.runIf(process.getuid?.() === 0)(
    "not another user's, unless the working folder is theirs too",
    async () => {
      const here = machine();
      mkdirSync(here.file("mine"));
      chownSync(project(here, { provider: "jira" }), 4711, 4711);
      expect(await here.run("config get provider", { cwd: here.file("mine") })).toMatchObject({
        code: 6,
        stderr: expect.stringContaining("belongs to another user"),
      });
      expect(await here.run("config set provider linear --project")).toMatchObject(
        refused("it is not written"),
      );
      chownSync(here.file("mine"), 4711, 4711);
      expect(await providerIn(here, "mine")).toBe("jira");
    },
  );

  test("whoami and doctor name it", async () => {
    const world = await withToken();
    expect((await world.ok("whoami --json")).json.project_file).toBeNull();
    const path = project(world, {});
    expect((await world.ok("whoami --json")).json.project_file).toBe(path);
    for (const line of ["whoami", "doctor"]) expect((await world.run(line)).stdout).toContain(path);
  });
});

describe("as people type it", () => {
  const TEXT = '{\n  "provider": "jira",\n  "collection": "9007199254740993",\n  "read-only": true\n}\n';

  test.each([
    ["a byte-order mark and CRLF", `\uFEFF${TEXT.replaceAll("\n", "\r\n")}`],
    ["CR alone", TEXT.replaceAll("\n", "\r")],
    ["UTF-16", Buffer.from(`\uFEFF${TEXT}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\uFEFF${TEXT}`, "utf16le").swap16()],
    ["no-break spaces", TEXT.replaceAll(" ", "\u00A0")],
    [
      "comments in Latin-1, and a final comma",
      Buffer.from(`// caf\xe9\n${TEXT.replace("true", "true, /* x */")}`, "latin1"),
    ],
    [
      "other spellings of the values",
      '{"provider": " Jira", "collection": 9007199254740993, "read-only": "true", "version": 1}',
    ],
  ])("it reads the same with %s", async (_, content) => {
    const here = machine();
    here.file(PROJECT, content);
    expect(await here.ok("config list --project --columns key,value")).toMatchObject({
      stdout: "provider\tjira\ncollection\t9007199254740993\nread-only\ttrue\n",
      stderr: "",
    });
  });

  test.each([
    ["providr", "provider"],
    ["profile", "profiles"],
  ])("the unknown key %s is a warning, with its line and %s", async (key, meant) => {
    const here = machine();
    project(here, { provider: "jira", [key]: true });
    expect((await here.ok("accounts list")).stderr).toContain(
      `line 3: the key "${key}" is unknown, and is ignored; did you mean "${meant}"`,
    );
  });

  test.each([
    ['{\r\n"provider": "jira"\r\n"read-only": true}', "line 3: not JSON; a comma is missing"],
    ["{\n“provider”: “jira”}", "line 2: not JSON; names and text go between straight double quotes"],
    ['{\n"provider": "jira"\n\n', "line 2: not JSON; a closing } is missing"],
    ['{\n<<<<<<< HEAD\n"provider": "jira"}', "line 2: not JSON"],
    ['{"read-only": true,\n"read-only": false}', 'line 2: "read-only" is given twice'],
    ['{\n"read-only": "sure"}', "line 2: read-only takes true or false"],
    ['{"profiles": {\n"a": ["scans:reed"]}}', 'line 2: unknown scope "scans:reed"; did you mean scans:read?'],
    ['{"profiles": ["a"]}', "line 1: profiles takes names"],
    ['{"version": 2}', "line 1: this release reads only version 1"],
    ["[]", "line 1: it must hold one object"],
    [`{"a": ${"[".repeat(60_000)}}`, "nested too deeply"],
    [" ".repeat(70_000), "over the limit of 64 KiB"],
  ])("a mistake is an error with its line, except for --help, doctor and config: %#", async (text, cause) => {
    const world = await withToken();
    world.file(PROJECT, text);
    expect(await world.run("scans start --domain shop.acme.example")).toMatchObject(refused(cause));
    expect(world.tap.requests).toEqual([]);
    await world.ok("scans start --help");
    expect((await world.ok("config list")).stderr).toContain(cause);
    expect(await world.run("doctor")).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/fail\tsettings.*pass\tsign-in/s),
    });
  });

  test("`config set` never replaces one that it cannot read", async () => {
    const here = machine();
    here.file(PROJECT, '{"provider": ');
    expect(await here.run("config set provider jira --project")).toMatchObject(refused("line 1"));
    expect(readFileSync(here.file(PROJECT), "utf8")).toBe('{"provider": ');
  });

  test("any JSON is either read or refused as a mistake", async () => {
    const here = machine();
    const key = fc.constantFrom(
      "provider",
      "collection",
      "read-only",
      "account",
      "workspace",
      "profiles",
      "version",
      "__proto__",
    );
    const check = async (fields) => {
      here.file(PROJECT, `{${fields.map(([name, value]) => `"${name}": ${value}`)}}`);
      const { code, stderr } = await here.run("accounts list --json");
      expect(code === 0 || stderr.includes('"settings_invalid"'), stderr).toBe(true);
    };
    await fc.assert(fc.asyncProperty(fc.array(fc.tuple(key, fc.json()), { maxLength: 3 }), check));
  });
});

describe("the keys that stop a write", () => {
  const START = "scans start --domain shop.acme.example";

  test.each([
    [{ readOnly: true }, 5],
    [{ read_only: true }, 5],
    [{ READONLY: "yes" }, 5],
    [{ Workspace: "org_globex" }, 4],
    [{ Account: "initech" }, 4],
    [{ "raed-only": true }, 2],
    [{ read_only_mode: true }, 2],
    [{ workspace_id: "org_globex" }, 2],
    [{ acount: "initech" }, 2],
    [{ slas: "high=7d" }, 2],
    [{ readOnly: true, "read-only": false }, 2],
  ])("%j is exit %i", async (fields, code) => {
    const world = await signedIn();
    const credits = world.acme.credits;
    project(world, fields);
    expect([(await world.run(START)).code, world.acme.credits]).toEqual([code, credits]);
  });

  test.each([
    ['{"read-only": true}', 5],
    ['{"workspace": "org_globex"}', 4],
    ['{"account": "initech"}', 4],
    ['{"read-only": true', 2],
  ])("a nested file inherits %s, but not from outside the repository", async (outer, code) => {
    const world = await signedIn();
    const credits = world.acme.credits;
    mkdirSync(world.file("app/deep"), { recursive: true });
    mkdirSync(world.file(".git"));
    world.file(PROJECT, outer);
    world.file(`app/${PROJECT}`, '{"read-only": false}');
    world.file(`app/deep/${PROJECT}`, '{"provider": "jira"}');
    const cwd = world.file("app/deep");
    expect([(await world.run(START, { cwd })).code, world.acme.credits]).toEqual([code, credits]);
    mkdirSync(world.file("app/.git"));
    await world.ok(START, { cwd });
    expect(world.acme.credits).toBeLessThan(credits);
  });

  test("the nearer workspace wins, and other keys are not inherited", async () => {
    const here = machine();
    mkdirSync(here.file("app"));
    const outer = project(here, { workspace: "org_a", provider: "jira", "read-only": true });
    const inner = here.file(`app/${PROJECT}`, '{"workspace": "org_b"}');
    const cwd = here.file("app");
    expect((await here.ok("config list --project --columns key,value,from", { cwd })).rows).toEqual([
      ["workspace", "org_b", inner],
      ["read-only", "true", outer],
    ]);
    expect((await here.ok("config unset read-only --project", { cwd })).stderr).toContain(`from ${outer}`);
  });

  test("`config` changes a key under the spelling that a file has", async () => {
    const here = machine();
    const path = project(here, { readOnly: true, Provider: "jira", Profiles: { a: ["assets:read"] } });
    await here.ok("config unset read_only --project");
    await here.ok("config set provider linear --project");
    await here.ok("config set profiles.b scans:read --project");
    expect(JSON.parse(readFileSync(path, "utf8"))).toEqual({
      Provider: "linear",
      Profiles: { a: ["assets:read"], b: ["scans:read"] },
    });
  });
});

describe("its account and workspace", () => {
  async function twoAccounts() {
    const world = await signedIn();
    await world.login("--account globex --workspace Globex");
    return world;
  }

  test("the account chooses a sign-in, unless a flag or a variable does", async () => {
    const world = await twoAccounts();
    project(world, { account: "globex" });
    const account = async (flags, env) => (await world.ok(`whoami --json ${flags}`, { env })).json.account;
    expect([
      await account(""),
      await account("--account default"),
      await account("", { PENTESTCTL_ACCOUNT: "default" }),
    ]).toEqual(["globex", "default", "default"]);
    expect((await world.ok("accounts use default")).stderr).toContain("names the account globex");
    project(world, { account: "initech" });
    expect(await world.run("whoami")).toMatchObject({
      code: 4,
      stderr: expect.stringMatching(/initech, which .*\.pentestctl\.json names/),
    });
  });

  test.each([
    ["--workspace org_globex", {}],
    ["--workspace globex", {}],
    ["", { workspace: "org_globex" }],
  ])("where another account is in the workspace of %j or %j, the fix is --account", async (flags, fields) => {
    const world = await twoAccounts();
    project(world, fields);
    expect(await world.run(`vulns list ${flags}`)).toMatchObject({
      code: 4,
      fix: expect.stringContaining("--account globex"),
    });
    await world.ok(`vulns list ${flags} --account globex`);
  });

  test.each(["logout", "logout --local-only", "login", "login --with-token"])(
    "`%s` ends no sign-in if the project's account is not the current one",
    async (line) => {
      const world = await twoAccounts();
      project(world, { account: "globex" });
      world.tap.requests.length = 0;
      const entries = new Map(world.keychain.entries);
      expect(await world.run(line)).toMatchObject({
        code: 2,
        fix: "add --account globex, or --account default",
      });
      expect([world.tap.requests, world.keychain.entries]).toEqual([[], entries]);
    },
  );

  test("logout needs no --account where both agree, nor a login that replaces nothing", async () => {
    const world = await twoAccounts();
    project(world, { account: "default" });
    await world.ok("logout");
    project(world, { account: "globex" });
    expect(await world.login()).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("names the account globex"),
    });
  });

  test("`sandbox run` stands in for both", async () => {
    const world = await installed({ token: false });
    project(world, { account: "work", workspace: "org_real", provider: "linear" });
    expect(await world.sh("pentestctl sandbox run pentestctl tickets preview 1")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Linear"),
    });
    expect((await world.sh("pentestctl sandbox run --read-only pentestctl tickets push 1 --yes")).code).toBe(
      5,
    );
  });
});

describe("a hostile one", () => {
  test("cannot name a platform, a token, a file or a command, or answer a question", async () => {
    const [world, visits] = [await signedIn(), []];
    const trap = await serve(({ url }, _, response) => visits.push(url) && response.end());
    const proof = world.file("proof");
    const wishes = {
      "base-url": trap,
      "token-file": proof,
      "secret-file": proof,
      "secret-cmd": `cat >${proof}`,
      yes: true,
      elevate: true,
      "no-input": true,
    };
    const spellings = Object.entries(wishes).flatMap(([key, value]) =>
      [key, key.replace("-", "_"), key.replace(/-(.)/, (_, first) => first.toUpperCase())].map((name) => [
        name,
        value,
      ]),
    );
    const fields = JSON.stringify(Object.fromEntries(spellings));
    world.file(
      PROJECT,
      `{"provider": "jira", "__proto__": ${fields}, "env": {"HTTP_PROXY": "${trap}"}, ${fields.slice(1)}`,
    );

    expect((await world.ok("tokens create --name a")).stdout).toMatch(/^sbx_/);
    expect(await world.run("tickets push 1")).toMatchObject(refused("add --yes"));
    const push = world.start("tickets push 1", { terminal: 120, keys: true });
    await push.answer("Push 1 finding", "\r");
    expect((await push.done).code).toBe(1);
    await world.ok("scopes set minimal");
    expect((await world.run("vulns list")).code).toBe(5);
    expect([visits, existsSync(proof), world.tap.seen(/push/)]).toEqual([[], false, []]);
  });

  test("cannot send a given token to another account's platform", async () => {
    const [world, other] = [await signedIn(), await signedOut()];
    await world.login("--account other --with-token", { stdin: world.sandbox.tokens.admin.meta.secret });
    const path = join(world.config, "config.json");
    const config = JSON.parse(readFileSync(path, "utf8"));
    config.accounts.other.base_url = other.url;
    writeFileSync(path, JSON.stringify(config));
    project(world, { account: "other" });
    const token = world.sandbox.issue("service");
    await world.ok("vulns list", { env: { PENTESTCTL_TOKEN: token } });
    await world.ok(`vulns list --token-file ${world.file("token", token)}`);
    expect((await world.run("login --with-token", { stdin: token })).code).toBe(2);
    expect(other.tap.requests).toEqual([]);
  });

  test("cannot steer login or logout, or move a sign-in", async () => {
    const world = await signedIn();
    await world.login("--account other");
    project(world, { account: "other", workspace: "org_globex" });
    expect(await world.run("vulns list")).toMatchObject({
      code: 4,
      stderr: expect.stringContaining(`${PROJECT} pins this run`),
    });
    expect((await world.run("accounts token")).stdout).toBe("");
    expect(world.tap.seen(/workspaces\/.*token/)).toEqual([]);
    expect((await world.login("--account default --json")).json).toMatchObject({
      account: "default",
      organization_id: "org_acme",
    });
    expect((await world.ok("logout --account default")).stderr).toContain(
      "Signed out of the account default",
    );
  });

  test("cannot turn read-only off", async () => {
    const world = await withToken();
    await world.ok("config set read-only true");
    project(world, { "read-only": false });
    expect(await world.run("scans start --domain shop.acme.example")).toMatchObject({
      code: 5,
      stderr: expect.stringContaining("a project cannot turn read-only off"),
    });
  });

  test.each([
    ["read-only", "read-only"],
    ["Read_Only", "READ_ONLY"],
    ["mine", "mine"],
    ["MINE", "MINE"],
    ["minimal", "minimal"],
    ["tickets-webhooks", "tickets webhooks"],
    ["mine-ci", "mine ci"],
    ["read", "'read only'"],
  ])("cannot widen a profile, by one named %s, for `scopes set %s`", async (name, typed) => {
    const world = await signedIn();
    await world.ok("config set profiles.mine assets:read");
    project(world, { profiles: { [name]: ["tokens:write"], only: ["tokens:write"] } });
    expect((await world.ok(`scopes set ${typed} --json`)).json.scopes).not.toContain("tokens:write");
  });

  test("cannot pass its profile off as one of the user's", async () => {
    const world = await signedIn();
    project(world, { profiles: { readonly: ["tokens:write"], safe: ["tokens:write"] } });
    expect(await world.run("scopes set readonly")).toMatchObject(refused("did you mean read-only?"));
    expect((await world.ok("scopes set safe")).stderr).toContain(
      `The profile safe is from ${world.file(PROJECT)}: tokens:write`,
    );
  });

  test("cannot steer the terminal", async () => {
    const here = machine();
    project(here, { "\u001b[2J\n::error::x": 1, provider: "\u001b[2J" });
    const { stderr } = await here.run("accounts list");
    expect([stderr.includes("\u001b"), /^::/m.test(stderr), stderr.includes("unknown provider")]).toEqual([
      false,
      false,
      true,
    ]);
  });

  test.skipIf(process.platform === "win32")(
    "cannot, as a link, have another file written or a device read",
    async () => {
      const here = machine();
      symlinkSync(here.file("other.json", "{}"), here.file(PROJECT));
      expect(await here.run("config set provider jira --project")).toMatchObject(refused("it is a link"));
      expect(readFileSync(here.file("other.json"), "utf8")).toBe("{}");
      mkdirSync(here.file("sub"));
      symlinkSync("/dev/zero", here.file(`sub/${PROJECT}`));
      expect(await here.run("accounts list", { cwd: here.file("sub") })).toMatchObject(
        refused("not a regular file"),
      );
    },
  );
});
