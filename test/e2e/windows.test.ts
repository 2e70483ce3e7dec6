import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { afterAll, expect } from "vitest";
import { named, pem, unzipped, writeFiles } from "../domain/source/trees.ts";
import { refused } from "../support/refused.ts";
import { rewrite } from "../support/servers.ts";
import { onWindows, stopWine, testUnderWine } from "../support/wine.ts";
import { approve, everythingIn, subscribe, until } from "../support/world.ts";

// The Windows build of Node, under Wine. That is not Windows, but it takes the tool's Windows paths.
// Each line costs about half a second, so a test runs all that it can side by side.

afterAll(stopWine);

const codesOf = (results) => results.map(({ code }) => code);
const stderrOf = (results) => results.map(({ stderr }) => stderr).join("\n");
const expectCodes = (results, codes) => expect(codesOf(results), stderrOf(results)).toEqual(codes);
const secretsIn = ({ credentials }) => credentials.map(({ password }) => JSON.parse(password).secret).sort();
const CREATE_WEBHOOK = "webhooks create --url https://hooks.example.com/a --events *";

testUnderWine(
  "a sign-in in the Credential Manager files a ticket and keeps a secret, until logout",
  async () => {
    const world = await onWindows({ token: false });
    const { platform } = world.sandbox;
    const login = world.atOnce(
      `login --base-url ${world.url} --scope-profile tickets,webhooks --no-browser --device-name Büro-日本`,
    );
    const { userCode } = await Promise.race([
      until(() => [...platform.deviceRequests.values()][0]),
      login.then((results) => Promise.reject(new Error(stderrOf(results)))),
    ]);
    await approve(world.sandbox.url, userCode);
    expectCodes(await login, [0]);
    const token = platform.tokens.at(-1).meta.secret;
    expect(secretsIn(world)).toEqual([token]);

    // The Credential Manager holds bytes, which a code page could spoil.
    const unusual = (secret) => `${secret}_größe_日本語_😀`;
    world.tap.on(
      /^POST \/webhooks$/,
      rewrite((created) => ({ ...created, secret: unusual(created.secret) })),
    );
    const ticketsBefore = world.acme.tickets.size;
    const work = await world.atOnce(
      "tickets preview 7 --provider jira",
      "tickets push 7 --provider jira --yes",
      CREATE_WEBHOOK,
    );
    expectCodes(work, [0, 0, 0]);
    expect(work[0].stdout).toContain(world.finding(7).title);
    expect([work[1].stdout.includes("\tcreated\t"), world.acme.tickets.size]).toEqual([
      true,
      ticketsBefore + 1,
    ]);
    const [webhook] = world.acme.webhooks;
    const secret = unusual(webhook.meta.secret);
    expect(secretsIn(world)).toEqual([token, secret].sort());
    expect(await world.windows(`webhooks secret ${webhook.id}`)).toMatchObject({ stdout: secret });
    expect(world.read("config/config.json")).toContain("Büro-日本");
    expect(everythingIn(world.folder)).not.toMatch(new RegExp(`${token}|${webhook.meta.secret}`));

    expectCodes(await world.atOnce("logout"), [0]);
    expect(world.credentials).toEqual([]);
  },
);

testUnderWine("a token that is too long for the Credential Manager is refused, and fits a file", async () => {
  const world = await onWindows({ token: false });
  const token = "t".repeat(3000);
  world.sandbox.tokens.admin.meta.secret = token;
  world.file("token.txt", `${token}\r\n`);
  const login = `login --base-url ${world.url} --with-token <token.txt`;
  const results = await world.atOnce(`${login} --account a`, `${login} --account b --storage file`);
  expectCodes(results, [4, 0]);
  expect(results[0].stderr).toMatch(/2,560 bytes.*add --storage file/s);
  expect(world.credentials).toEqual([]);
  expect(Object.keys(JSON.parse(world.read("config/config.json")).accounts)).toEqual(["b"]);
  expect(world.read("config/credentials.json")).toContain(token);
});

testUnderWine("a gate fails and passes, writes its reports, and takes a baseline", async () => {
  const world = await onWindows();
  writeFiles(world.folder, { "prüfung 1/gate.xml": "from an earlier run" });
  const gate = "scans start --domain shop.acme.example --fail-on high --no-include-earlier";
  const reports = '--report "junit=prüfung 1\\gate.xml" --report markdown=gate.md --report json=gate.json';
  const [failed, clean] = await world.atOnce(`${gate} ${reports} --json`, `${gate} --focus sandbox:clean`);
  expectCodes([failed, clean], [3, 0]);
  const verdict = JSON.parse(failed.stdout);
  const [{ title }] = verdict.findings;
  expect(JSON.parse(world.read("gate.json"))).toEqual(verdict);
  expect(world.read("prüfung 1/gate.xml")).toMatch(/failures="1"/);
  expect(world.read("gate.md")).toContain(title.split(":")[0]);
  expect(readdirSync(world.file("prüfung 1"))).toEqual(["gate.xml"]);

  expectCodes(await world.atOnce(`scans baseline ${verdict.scan.id} --output base.json`), [0]);
  // As git checks it out on Windows.
  world.file("base.json", world.read("base.json").replaceAll("\n", "\r\n"));
  const repeated = await world.atOnce(`${gate} --baseline .\\base.json --json`);
  expectCodes(repeated, [0]);
  expect(JSON.parse(repeated[0].stdout).excused).toHaveLength(1);
});

testUnderWine("an upload holds the code and no secret, and a download arrives byte for byte", async () => {
  const world = await onWindows();
  const code = {
    ...named(["README.md", "src/a b/größe/é.js", "src/keep.log", "日本語/😀.md"]),
    "src/crlf.txt": "a\r\nb\n\x1ac",
  };
  writeFiles(world.file("my äpp"), {
    ...code,
    ...named([".env", "tls/site.key", "node_modules/a/index.js"]),
    ...named(["out/b.js", "src/debug.log", "src/gen.js", "src/geheim-ü.txt", "src/local.js"]),
    "src/notes.txt": pem("PRIVATE KEY").replaceAll("\n", "\r\n"),
    ".gitignore": "out/\r\n*.LOG\r\n!keep.log\r\n/src/gen.js\r\ngeheim-ü.txt\r\n",
    "src/.gitignore": Buffer.from("\uFEFFlocal.js\r\n", "utf16le"),
  });
  const throughTap = (slot) => ({
    ...slot,
    signed_url: slot.signed_url.replace(world.sandbox.url, world.url),
  });
  world.tap.on(/uploads\/request/, rewrite(throughTap));
  const pdf = Buffer.from("%PDF-1.4\r\n\n\x1a\0\xff\n%%EOF\n", "latin1");
  world.tap.on(/^GET .*\/report/, { body: pdf, headers: { "content-type": "application/pdf" } });

  const results = await world.atOnce(
    'scans start --source ".\\my äpp" --yes',
    "scans report scan_c104e751 --yes --output .\\bericht-ü.pdf",
  );
  expectCodes(results, [0, 0]);
  const [{ body }] = world.tap.seen(/^PUT /);
  const files = await unzipped({ open: () => Readable.from([body]) });
  expect(Object.fromEntries(Object.entries(files).map(([name, bytes]) => [name, `${bytes}`]))).toEqual(code);
  expect(readFileSync(world.file("bericht-ü.pdf"))).toEqual(pdf);
});

testUnderWine("a secret reaches a file, a folder, a program and a batch file", async () => {
  const world = await onWindows();
  writeFiles(world.folder, {
    "keep.cjs": 'require("fs").writeFileSync(process.argv[2], require("fs").readFileSync(0))',
    "my tools/keep.cmd": "@%1 keep.cjs %PENTESTCTL_WEBHOOK_ID%\r\n",
  });
  const results = await world.atOnce(
    'tokens create --name file --secret-file "my tools\\schlüssel"',
    'tokens create --name program --secret-cmd "NODE keep.cjs kept"',
    `${CREATE_WEBHOOK} --business-unit retail --secret-dir new\\secrets --jq .id`,
    `${CREATE_WEBHOOK} --secret-cmd "\\"my tools\\keep.cmd\\" NODE" --jq .id`,
  );
  expectCodes(results, [0, 0, 0, 0]);
  const [inFolder, toBatch] = results.slice(2).map(({ stdout }) => stdout.trim());
  const owners = [...world.sandbox.platform.tokens, ...world.acme.webhooks];
  const secretOf = (key) => owners.find(({ id, name }) => [id, name].includes(key)).meta.secret;
  expect(["my tools/schlüssel", "kept", `new/secrets/${inFolder}.secret`, toBatch].map(world.read)).toEqual(
    ["file", "program", inFolder, toBatch].map(secretOf),
  );
});

testUnderWine("a place that cannot take a secret or a download is refused before the request", async () => {
  const world = await onWindows();
  chmodSync(world.file("locked", ""), 0o444);
  const places = ["NUL", "\\\\.\\NUL", "secret.", "locked"].map((name) => `--secret-file ${name}`);
  const lines = [...places, '--secret-cmd "vaultt kv put"', '--secret-cmd "more | sort"'].map(
    (place) => `tokens create --name x ${place}`,
  );
  const results = await world.atOnce(...lines, "scans sarif scan_c104e751 --output NUL");
  expect(results).toMatchObject([
    ...Array(2).fill(refused(/cannot write the secret to .*not a regular file/)),
    refused("no dot or blank at the end"),
    refused("it is read-only"),
    refused('no command "vaultt"'),
    refused("only the last stage"),
    refused("cannot write NUL"),
  ]);
  expect(world.tap.requests).toEqual([]);
});

testUnderWine("a secret that is left unread or sent to NUL goes to a recovery file", async () => {
  const world = await onWindows();
  const results = await world.atOnce(
    ...['--secret-cmd "exit 0"', ">NUL"].map((place, at) => `tokens create --name x${at} ${place}`),
  );
  expect(results).toMatchObject(Array(2).fill({ code: 1, stderr: expect.stringContaining("recovered-") }));
  for (const { meta } of world.sandbox.platform.tokens.slice(-2)) {
    expect(everythingIn(world.config)).toContain(meta.secret);
  }
});

testUnderWine("pushes and rotations take turns", async () => {
  const world = await onWindows({ findings: 20, latencyMs: 100 });
  const push = "tickets push --all --only create --provider jira --yes";
  const rotate = `webhooks rotate ${(await subscribe(world)).id} --yes --secret-file s`;
  const results = await world.atOnce(push, push, rotate, rotate);
  expectCodes(results, [0, 0, 0, 0]);
  expect(results.flatMap(({ stdout }) => stdout.match(/\tcreated\t/g) ?? [])).toHaveLength(20);
  expect(world.read("s")).toBe(world.acme.webhooks[0].meta.secret);
});

testUnderWine("two spellings of one file share a turn", async () => {
  const world = await onWindows();
  const logs = ["a.log", "b.log"].map((name) => world.file(name, ""));
  // The first answer is held until the other run waits, or has made its request too.
  world.tap.on(/^POST/, async () => {
    const isWaiting = () => logs.some((path) => readFileSync(path, "utf8").includes("Waiting for another"));
    await until(() => isWaiting() || world.tap.seen(/^POST/).length > 1);
  });
  const results = await world.atOnce(
    `${CREATE_WEBHOOK} --secret-file hook.secret 2>a.log`,
    "tokens create --name other --secret-file HOOK.secret 2>b.log",
  );
  expect(codesOf(results).sort()).toEqual([0, 2]);
  const saved = world.read(results[0].code === 0 ? "hook.secret" : "HOOK.secret");
  const made = [
    ...world.acme.webhooks,
    ...world.sandbox.platform.tokens.filter(({ name }) => name === "other"),
  ];
  expect(made.map(({ meta }) => meta.secret)).toEqual([saved]);
});

testUnderWine("elevated runs in a project end with the scopes as they began", async () => {
  const world = await onWindows({ token: false, latencyMs: 100 });
  await world.login("--scope-profile minimal --ceiling full --storage file");
  const signIn = world.sandbox.platform.tokens.at(-1);
  const before = signIn.scopes;
  expect(await world.windows("config set provider jira --project")).toMatchObject({ code: 0 });
  const results = await world.atOnce("tickets preview 1 --elevate", "vulns list --elevate");
  expect(results).toMatchObject([{ code: 0, stdout: expect.stringContaining("Jira") }, { code: 0 }]);
  expect(signIn.scopes).toEqual(before);
});
