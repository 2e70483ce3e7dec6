import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { Document, isScalar, parse, visit } from "yaml";
import { PLATFORM, playScript } from "../support/released-player.ts";
import { brokenLine, brokenPromises, observe } from "../support/released-promise.ts";
import { machine, signedOut } from "../support/world.ts";

// A fixture is what a release did. Never edit one: it is recorded from a checkout of that release.
const FIXTURES = join(import.meta.dirname, "../fixtures/released");
const { RECORD_RELEASE } = process.env;
const releases = RECORD_RELEASE ? [] : readdirSync(FIXTURES);
const read = (...path) => readFileSync(join(...path), "utf8");

test.runIf(RECORD_RELEASE)("record a release", async () => {
  const checkout = resolve(RECORD_RELEASE);
  const { stored, ...recording } = await playScript(checkout);
  const folder = join(FIXTURES, JSON.parse(read(checkout, "package.json")).version);
  mkdirSync(join(folder, "config"), { recursive: true });
  for (const [name, text] of Object.entries(stored)) writeFileSync(join(folder, "config", name), text);
  const document = new Document(recording);
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
  });
  writeFileSync(
    join(folder, "script.yaml"),
    document.toString({ lineWidth: 0, flowCollectionPadding: false }),
  );
});

test.skipIf(RECORD_RELEASE)("a script written against any release still works", async () => {
  const here = machine();
  const now = await playScript(join(import.meta.dirname, "../.."), (line) =>
    here.ok(line.replace("pentestctl ", "")),
  );
  expect(releases).not.toEqual([]);
  for (const release of releases) {
    expect(brokenPromises(parse(read(FIXTURES, release, "script.yaml")), now), release).toEqual([]);
  }
});

test.each(releases)("the recording of %s runs every command that it had", (release) => {
  const { flags, scenes } = parse(read(FIXTURES, release, "script.yaml"));
  const lines = Object.values(scenes).flatMap(Object.keys);
  const isRun = (command) => lines.some((line) => `${line} `.includes(`${command} `));
  expect(Object.keys(flags).filter((command) => !isRun(command))).toEqual([]);
});

test.each(releases)("the config folder that %s wrote opens whole", async (release) => {
  const world = await signedOut();
  const folder = join(FIXTURES, release, "config");
  mkdirSync(world.config);
  const [config, { entries }, { resent }] = ["config.json", "credentials.json", "resent.json"].map((name) => {
    const text = read(folder, name).replaceAll(PLATFORM, world.url);
    writeFileSync(join(world.config, name), text, { mode: 0o600 });
    return JSON.parse(text);
  });
  const secret = (name, rest = "") =>
    JSON.parse(entries[`${name}/${config.accounts[name].client_instance_id}${rest}`]).secret;
  world.sandbox.signIn();
  world.sandbox.platform.tokens.at(-1).meta.secret = secret("default");
  world.sandbox.tokens.personal.meta.secret = secret("ci");

  const { email, expires_at } = config.accounts.default.sign_in;
  const acme = {
    base_url: world.url,
    storage: "file",
    organization_id: "org_acme",
    organization_name: "Acme",
  };
  expect((await world.ok("accounts list --json")).json).toMatchObject([
    { ...acme, name: "default", current: true, kind: "device", email, expires_at },
    { ...acme, name: "ci", current: false, kind: "token" },
  ]);
  for (const name of ["default", "ci"]) {
    await world.ok(`vulns list --account ${name}`);
    expect(world.tap.requests.at(-1).headers.authorization).toBe(`Bearer ${secret(name)}`);
  }

  const [[key, deliveries]] = Object.entries(resent);
  const webhook = key.split(" ")[1];
  const kept = secret("default", `/webhook/${webhook}`);
  world.tap.on(/webhooks\/\w+$/, { json: { webhook: { id: webhook, secret_prefix: kept.slice(0, 9) } } });
  expect((await world.ok(`webhooks secret ${webhook}`)).stdout).toBe(kept);
  const items = [...Object.keys(deliveries), "delivery_new"].map((id) => ({ id, status: "failed" }));
  world.tap.on(/deliveries/, { json: { items, meta: { total_items: items.length } } });
  const due = await world.ok(`webhooks resend ${webhook} --failed --since 1d --dry-run --json`);
  expect(due.json.map(({ id }) => id)).toEqual(["delivery_new"]);

  await world.ok("accounts use ci");
  expect(JSON.parse(read(world.config, "config.json"))).toMatchObject({ ...config, current: "ci" });
});

test.each([
  ["a new field", '{"a":1}', '{"b":2,"a":1}', true],
  ["a time that is not there yet", '{"sent_at":"x"}', '{"sent_at":null}', true],
  ["a new last column", "a\tb\n", "a\tb\tc\n", true],
  ["a renamed field", '[{"a":1}]', '[{"b":1}]', false],
  ["a field of another type", '{"a":1}', '{"a":"1"}', false],
  ["a field that has lost its value", '{"a":1}', '{"a":null}', false],
  ["a new column in the middle", "a\tb\n", "a\tc\tb\n", false],
  ["a new header", "a\n", "A\na\n", false],
])("whether a script survives %s", (_, before, after, survives) => {
  const [then, now] = [before, after].map((stdout) =>
    observe("", { code: 0, stdout, stderr: "" }, { names: {} }),
  );
  expect(brokenLine(then, now).length === 0).toBe(survives);
});
