import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { mask } from "../../../src/domain/source/masking.ts";
import { refused } from "../../support/refused.ts";
import { machine } from "../../support/world.ts";
import { sourceWorld } from "./checkouts.ts";
import { noise, privateKey, SECRETS } from "./secrets.ts";
import { zipOf } from "./trees.ts";

const upload = (world, flags = "", name = "app") =>
  world.ok(`scans start --source ${world.file(name)} --yes ${flags}`);
const lengthsOf = (text) => text.split("\n").map(({ length }) => length);
const bodyOf = (key) => key.trim().split("\n").slice(1, -1);

async function masked(text, credentials = []) {
  const bytes = Buffer.from(text);
  await mask(bytes, "a.js", { credentials, masksSecrets: true });
  return bytes;
}

test("no planted secret is in the upload, every line is where it was, and the command says where", async () => {
  const world = await sourceWorld();
  const all = Object.values(SECRETS);
  expect(all.length).toBeGreaterThanOrEqual(20);
  const code = `// secretlint-disable é\r\n${all.map(({ line }, at) => `${line}\r\nstep${at}();\n`).join("")}`;
  world.write("app", { "a.js": code });
  const { stderr } = await upload(world);

  const { "a.js": sent } = await world.sent();
  const leaked = Object.entries(SECRETS).filter(([, { secret }]) =>
    [secret.slice(0, 12), secret.slice(-8)].some((part) => sent.includes(part)),
  );
  expect(leaked).toEqual([]);
  expect(lengthsOf(sent)).toEqual(lengthsOf(code));
  expect(sent.match(/step\d+\(\)/g)).toHaveLength(all.length);
  expect(sent).toContain('"postgres://app:MASKEDMASKEDMASK@db.internal/shop"),next();');
  expect(stderr.match(/Masked: a\.js:\d+/g)).toEqual(all.map((_, at) => `Masked: a.js:${2 * at + 2}`));
  expect(readFileSync(world.file("app/a.js"), "utf8")).toBe(code);

  await upload(world, "--no-mask-secrets");
  expect(await world.sent()).toEqual({ "a.js": code });
});

test.each(["rsa", "ec", "ed25519"])("a %s key is masked however the code spells it", async (type) => {
  const key = privateKey(type);
  const lines = key.trim().split("\n");
  for (const code of [
    JSON.stringify({ name: "tls", pem: key }),
    JSON.stringify({ pem: key.replaceAll("\n", "\r\n") }).replaceAll("/", "\\/"),
    `const key = \`${key}\`;`,
    `const key =\n${lines.map((line) => `  "${line}\\n"`).join(" +\n")};`,
    lines.map((line) => `pem.append("${line}\\n");\n`).join(""),
    `tls:\n  key: |\n${lines.map((line) => `    ${line}\n`).join("")}`,
    `const cut = \`${lines.slice(0, -1).join("\n")}\`;`,
  ]) {
    const sent = String(await masked(code));
    for (const line of bodyOf(key)) expect(sent).not.toContain(line.slice(0, 12));
    expect(sent.replace(/\\\/|[\w+/=]/g, "")).toBe(code.replace(/\\\/|[\w+/=]/g, ""));
    expect(sent.match(/" \+\n|pem\.append\(/g)).toEqual(code.match(/" \+\n|pem\.append\(/g));
    if (code.startsWith("{")) expect(JSON.parse(sent).pem).toContain("BEGIN");
  }
});

test.each(["\n", "\r\n    "])(
  "a key without its END line is masked up to its short last line (%j)",
  async (gap) => {
    const [header, full] = privateKey("rsa").split("\n");
    const sent = String(
      await masked(`const cut = \`${[header, full, "o2W2us3/fHb6"].join(gap)}\`;\nnext();`),
    );
    expect(sent).not.toContain("o2W2us3");
    expect(sent).toMatch(/`;\nnext\(\);$/);
  },
);

test("a secret is masked in UTF-16, in Latin-1, and after an escape", async () => {
  const { secret } = SECRETS.github;
  const text = `é\nconst a = "first\\n${secret}";\n`;
  const expected = text.replace(secret, "".padEnd(secret.length, "MASKED"));
  for (const save of [
    (one) => Buffer.from(`\uFEFF${one}`, "utf16le"),
    (one) => Buffer.from(`\uFEFF${one}`, "utf16le").swap16(),
    (one) => Buffer.from(one, "latin1"),
  ])
    expect(await masked(save(text))).toEqual(save(expected));
});

test("wherever secrets stand in a text, they go and its shape stays", async () => {
  const part = fc.oneof(fc.constantFrom(...Object.values(SECRETS)), fc.string({ unit: "grapheme" }));
  await fc.assert(
    fc.asyncProperty(fc.array(part), fc.constantFrom("\n", "\r\n", " "), async (parts, between) => {
      const text = parts.map((one) => one.line ?? one).join(between);
      const sent = String(await masked(text));
      expect(lengthsOf(sent)).toEqual(lengthsOf(text));
      expect(parts.filter(({ secret }) => secret && sent.includes(secret))).toEqual([]);
    }),
  );
});

test.each(['const secret2 =\n  "VALUE";', "- name: API_TOKEN\n  value: VALUE"])(
  "%j is masked",
  async (code) => {
    expect(String(await masked(code.replace("VALUE", noise(30))))).toBe(
      code.replace("VALUE", "MASKED".repeat(5)),
    );
  },
);

test.each(["eyJ-", "hvs.", "sbx_", 'token = "'])("a word of 12 MB after %s is no trouble", async (start) => {
  const text = `${start}${noise(60).repeat(200_000)}`;
  expect(await masked(text, ["sbx_other"])).toHaveLength(text.length);
});

test("ordinary code is left alone, this project's own among it", async () => {
  const code = `
    const token = readAccessTokenFromEnvironmentVariable;
    password: process.env.DATABASE_PASSWORD_FOR_REPLICA_2,
    url = "postgres://user:password@localhost/db"; aws_account_id = "123456789012";
    if (pem.startsWith("-----BEGIN PRIVATE KEY-----")) return parse(pem, "-----END PRIVATE KEY-----");
    token = jwt.signWithRs256AndX509Cert(user); secret: process.env.S3_OAUTH2_K8S_SECRET,
    connect("mongodb://"+user+":"+req.query.pass+"@"+host);
    const FIRST = "-----BEGIN PRIVATE KEY-----"; ${"/".repeat(60)}
    const LAST = "-----END PRIVATE KEY-----";
    hf_hub_download_with_progress_and_retries(); integrity: "sha512-${noise(86)}=="`;
  expect(String(await masked(code))).toBe(code);

  const source = join(import.meta.dirname, "../../../src");
  const { json, stderr } = await machine().ok(`scans start --source '${source}' --dry-run --json`);
  expect(json.length).toBeGreaterThan(500);
  expect(stderr).not.toMatch(/Masked|Left out/);
});

test("the credential in use, a saved token and an AWS key file never leave, even with --no-mask-secrets", async () => {
  const world = await sourceWorld();
  const aws = `[default]\naws_access_key_id = ${SECRETS.awsId.secret}\n${SECRETS.awsKey.line}\n`;
  world.write("app", {
    "a.js": `call("${world.token}")`,
    "auth.md": `${world.token}\n`,
    "aws/credentials": aws,
  });
  await world.ok(
    `tokens create --name ci --type service --scope-profile ci --secret-file ${world.file("app/ci.txt")}`,
  );
  const other = readFileSync(world.file("app/ci.txt"), "utf8");
  world.write("app", { "b.js": `call("${other}")`, "aws.ini": aws, "copy.txt": other });

  await upload(world, `--token-file ${world.file("app/auth.md")}`);
  const sent = await world.sent();
  expect(Object.keys(sent)).toEqual(["a.js", "aws.ini", "b.js"]);
  for (const secret of [world.token, other, SECRETS.awsId.secret, SECRETS.awsKey.secret])
    expect(JSON.stringify(sent)).not.toContain(secret);

  await upload(world, "--no-mask-secrets --include *");
  expect(JSON.stringify(await world.sent())).not.toContain(world.token);
  expect(String(await masked("a plain word", ["plain"]))).toBe("a MASKE word");
});

test("a ZIP with a secret or a key is refused, unless that is waived, which the credential in use cannot be", async () => {
  const world = await sourceWorld();
  const start = async (files, flags = "") =>
    world.run(
      `scans start --source ${world.file("a.zip", await zipOf({ "a.js": "a", ...files }))} --yes ${flags}`,
    );
  const keys = { ".env": "A=1", id_rsa: "k", ".git/config": "", "b.js": `\n${SECRETS.stripe.line}` };
  expect(await start(keys)).toMatchObject(refused(".env, .git/, id_rsa, b.js:2 (Stripe key)"));
  expect(await start({ "b.js": world.token }, "--no-mask-secrets")).toMatchObject(
    refused("the credential in use"),
  );
  expect(await start({ "old.zip": await zipOf({ a: world.token }) })).toMatchObject(
    refused("old.zip (an archive"),
  );
  expect(await start({}, "--exclude a.js")).toMatchObject(refused("need a folder"));
  expect(world.writes()).toEqual([]);
  expect((await start(keys, "--no-mask-secrets")).code).toBe(0);
  expect(await world.sent()).toMatchObject(keys);
});
