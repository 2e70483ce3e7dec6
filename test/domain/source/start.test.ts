import { existsSync, mkdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { RecordedUpload } from "../../../src/domain/source/ledger.ts";
import { refused } from "../../support/refused.ts";
import { actThenDrop, BAD_GATEWAY, rewrite, send, serve } from "../../support/servers.ts";
import { machine, signedIn, tempFolder, withToken } from "../../support/world.ts";
import { pem, zipOf } from "./trees.ts";

function tree(files = {}) {
  const root = tempFolder();
  for (const [path, text] of Object.entries({ "src/a.js": "a", "README.md": "r", ...files })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

const uploadsIn = async ({ sandbox }) =>
  JSON.parse((await send(`${sandbox.url}/sandbox/uploads`, { method: "GET" })).body).uploads;
const bought = (world) => world.acme.scans.length - 2;
const START = /^POST \/scans$/;
const storageAt = (url) => rewrite((slot) => ({ ...slot, signed_url: url }));

test("a gate on a working tree uploads what --dry-run lists, and no secret, link or report", async () => {
  const world = await withToken();
  const root = tree({ ".env": "K=1", "tls/site.key": "k", ".gitignore": "out/\n", "out/b.js": "b" });
  symlinkSync(world.file("outside.js", "o"), join(root, "linked.js"));
  const { json: listed } = await machine().ok(`scans start --source ${root} --dry-run --json`);
  expect(listed).toEqual([
    { path: "README.md", size: 1 },
    { path: "src/a.js", size: 1 },
  ]);

  const { code, json } = await world.run(
    `scans start --source ${root} --yes --fail-on high --report junit=${root}/gate.xml --json`,
  );
  expect([code, json.scan.engagement_type, json.findings.length]).toEqual([3, "code_review", 2]);
  expect((await uploadsIn(world)).map(({ files }) => files)).toEqual([listed.map(({ path }) => path)]);
  expect(existsSync(world.config)).toBe(false);
});

test("nothing leaves without a yes, or past a limit", async () => {
  const world = await withToken();
  const root = tree();
  expect(await world.run(`scans start --source ${root}`)).toMatchObject(refused("add --yes"));
  const asked = world.start(`scans start --source ${root}`, { terminal: 100, keys: true });
  await asked.answer("Upload 2 files (2 bytes)", "n\n");
  expect(await asked.done).toMatchObject({ code: 1, stderr: expect.stringContaining("src/a.js") });
  truncateSync(join(root, "README.md"), 25 * 2 ** 20 + 1);
  expect(await world.run(`scans start --source ${root} --yes`)).toMatchObject(refused("25 MiB"));
  expect(world.tap.requests).toEqual([]);
});

test("the storage gets the upload's token alone, and --debug shows neither it nor the signed query", async () => {
  const world = await signedIn();
  const got = [];
  const storage = await serve(({ headers }, body, response) => {
    got.push({ headers, body });
    response.writeHead(got.length === 1 ? 503 : 200).end();
  });
  world.tap.on(/uploads\/request/, {
    json: { upload_id: "u1", signed_url: `${storage}/x?token=SIGNED`, token: "STORAGE" },
  });
  world.tap.on(/uploads\/complete/, { json: { id: "u2" } });
  world.tap.on(START, { json: { scan_id: "s1" } });
  const { stderr } = await world.ok(`scans start --source ${tree()} --yes --debug`);
  expect(stderr).not.toMatch(/SIGNED|STORAGE/);
  expect(got.map(({ headers }) => [headers.authorization, headers["x-service-workspace"]])).toEqual(
    Array(2).fill(["Bearer STORAGE", undefined]),
  );
  expect(got[1].body).toEqual(got[0].body);
  expect(world.tap.seen(/uploads\/request/)[0].json()).toMatchObject({
    file_size: got[0].body.length,
    category: "repository",
  });
  expect(world.tap.seen(START)[0].json()).toEqual({ engagement_type: "code_review", upload_ids: ["u2"] });
});

test.each([
  ["a storage over plain http", /uploads\/request/, storageAt("http://storage.invalid/x"), 1],
  [
    "an archive that the platform refuses",
    /uploads\/complete/,
    { status: 422, json: { detail: "Bad archive" } },
    2,
  ],
  ["a check that never ends", /uploads\/complete/, { status: 202, json: { status: "processing" } }, 7],
  ["a start that is refused", START, { status: 402, json: {} }, 5],
])("after %s, the upload is deleted and nothing is bought", async (_, pattern, answer, exit) => {
  const world = await withToken();
  world.tap.on(pattern, answer);
  const { code, stderr } = await world.run(`scans start --source ${tree()} --yes`);
  expect([code, bought(world), await uploadsIn(world)], stderr).toEqual([exit, 0, []]);
});

test("a redirect of the storage is not followed, and its 401 is no lost sign-in", async () => {
  for (const status of [307, 401]) {
    const world = await withToken();
    const storage = await serve((_, __, response) =>
      response.writeHead(status, { location: `${world.url}/moved` }).end(),
    );
    world.tap.on(/uploads\/request/, storageAt(storage));
    expect(await world.run(`scans start --source ${tree()} --yes`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("refused the upload"),
    });
    expect(world.tap.seen(/moved/)).toEqual([]);
  }
});

test("a key buys one scan for two runs at once, and for other code the error says so", async () => {
  const world = await withToken();
  const root = tree();
  const line = `scans start --source ${root} --yes --idempotency-key run-1 --json`;
  const [first, second] = await Promise.all([world.ok(line), world.ok(line)]);
  expect(second.json.scan_id).toBe(first.json.scan_id);

  const exists = { code: 1, stderr: expect.stringContaining("the scan for this key exists already") };
  writeFileSync(join(root, "src/a.js"), "b");
  expect(await world.run(line)).toMatchObject(exists);
  expect([bought(world), (await uploadsIn(world)).length]).toEqual([1, 1]);
});

test("after a lost answer the upload is kept, and the printed key gets the same scan", async () => {
  const world = await withToken();
  const line = `scans start --source ${tree()} --yes`;
  world.tap.on(START, BAD_GATEWAY, 4);
  world.tap.on(START, actThenDrop, 1);
  const lost = await world.run(line);
  expect([lost.code, lost.stderr]).toEqual([8, expect.stringMatching(/The upload upload_\w+ is kept/)]);
  await world.ok(`${line} ${lost.fix.match(/--idempotency-key [\w-]+/)[0]}`);
  expect([bought(world), (await uploadsIn(world)).length]).toEqual([1, 1]);
});

test("an upload that version 1 recorded is found for a day", () => {
  const { config, clock } = machine();
  mkdirSync(config);
  writeFileSync(
    join(config, "uploads.json"),
    readFileSync(new URL("../../fixtures/v1/uploads.json", import.meta.url)),
  );
  const recorded = new RecordedUpload(config, clock, {
    baseUrl: "https://pentest.example.com",
    key: "run-1",
    digest: "abc",
  });
  expect(recorded.id).toBe("upload_fixture");
  clock.time += 86_400_000;
  expect(recorded.id).toBeUndefined();
});

test("a retest of uploaded source sends today's, and none starts while one is under way", async () => {
  const world = await withToken();
  const { id } = (await world.ok(`scans start --source ${tree()} --yes --wait --json`)).json;
  await world.ok(`scans retest ${id} --source ${tree()} --yes`);
  expect(world.tap.seen(/retest-all/)[0].json()).toEqual({ upload_ids: [(await uploadsIn(world))[1].id] });
  expect(await world.run(`scans retest ${id} --yes`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("under way"),
  });
});

test("a key that follows other text stays, but source code that quotes one goes, and git's own folder is refused", async () => {
  const key = "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n";
  const files = {
    "site.crt": `subject=a\n${"A".repeat(9000)}\n${key}`,
    "a.jwk": "{}",
    "quoted.py": `KEY = """\n${key}"""`,
  };
  const root = tree({ ...files, "old/HEAD": "", "old/objects/a": "", "old/refs/a": "" });
  const { rows } = await machine().ok(`scans start --source ${root} --dry-run`);
  expect(rows.map(([path]) => path)).toEqual(["README.md", "quoted.py", "src/a.js"]);
  expect(await machine().run(`scans start --source ${root}/old --dry-run`)).toMatchObject(
    refused("git's own data"),
  );
});

test("a platform that answers a known key with its earlier scan does not get a gate passed for other code", async () => {
  const world = await withToken();
  world.tap.on(START, { json: { scan_id: "scan_c104e751" } });
  const result = await world.run(
    `scans start --source ${tree()} --yes --idempotency-key k --fail-on critical`,
  );
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("is of another upload") });
  expect(await uploadsIn(world)).toEqual([]);
});

test("no key leaves in a chat's ZIP file, or as a document", async () => {
  const world = await withToken();
  const key = pem("RSA PRIVATE KEY");
  for (const line of [
    `chat start Look --yes --file ${world.file("a.zip", await zipOf({ "k.txt": key }))}`,
    `knowledge add Key --content-file ${world.file("k.txt", key)}`,
  ])
    expect(await world.run(line)).toMatchObject(refused("private key"));
  expect(world.tap.seen(/^POST/)).toEqual([]);
});
