import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { actThenDrop, rewrite } from "../support/servers.ts";
import { withToken } from "../support/world.ts";

const SHOP = "--domain shop.acme.example";

test.each([[[]], [["strict-domains"]]])(
  "from a new domain to its report, with the quirks %j",
  async (quirks) => {
    const world = await withToken({ quirks });
    const added = await world.ok("domains add https://Pay.acme.example/");
    expect(added.stdout).toMatch(/State +unverified[\s\S]*TXT/);
    await world.ok(added.stderr.match(/run: pentestctl (.*)/)[1]);
    const user = await world.ok(
      "test-users add Admin --domain pay.acme.example --username a --secret-file -",
      { stdin: '"pass word"\r\n' },
    );
    expect(world.tap.seen(/^POST .*test-users$/)[0].json()).toEqual({
      label: "Admin",
      username: "a",
      password: '"pass word"',
    });
    await world.ok(user.stderr.match(/login: pentestctl (.*)/)[1]);
    const { id } = (await world.ok("scans start --domain pay.acme.example --test-user Admin --wait --json"))
      .json;
    expect(world.tap.seen(/^POST \/scans$/)[0].json().test_user_ids).toEqual([
      expect.stringMatching(/^tuser_/),
    ]);
    await world.ok(`scans report ${id} --yes --output ${world.file("r.pdf")}`);
    expect(readFileSync(world.file("r.pdf"), "latin1")).toMatch(/^%PDF-[\s\S]*%%EOF/);
  },
);

test("only the list says that a domain is verified", async () => {
  const world = await withToken();
  await world.ok("domains add unproven.example");
  expect(await world.run("domains verify unproven.example")).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("TXT"),
  });
  world.tap.on(/verify$/, { json: { success: true, verified: true } });
  const { code, json } = await world.run("domains verify unproven.example --json");
  expect([code, json.verified]).toEqual([3, false]);
});

test.each(["shop", "a.example,b.example", "'a.example b.example'", "user:MARKER@a.example"])(
  "%s is no domain",
  async (name) => {
    const result = await (await withToken()).run(`domains add ${name}`);
    expect(result).toMatchObject(refused("is not one domain"));
    expect(result.stderr).not.toContain("MARKER");
  },
);

test("a login that fails is exit 3, and a new password is checked anew only with --force", async () => {
  const world = await withToken();
  const setPassword = (stdin) => world.ok(`test-users update Shopper ${SHOP} --secret-file -`, { stdin });
  expect((await setPassword("a wrong one")).stderr).toContain("--force");
  expect(await world.run(`test-users verify Shopper ${SHOP} --force`)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("invalid_credentials"),
  });
  await setPassword("a good one");
  await world.ok(`test-users verify Shopper ${SHOP} --force`);
  expect(world.tap.seen(/^POST .*verify/).at(-1).line).toMatch(/verify\?force=1$/);
});

test.each([
  ["authenticated", 0],
  ["timed_out", 3],
  ["error", 3],
  ["running", 7],
])("a check that stands at %s exits %i", async (status, exit) => {
  const world = await withToken();
  world.tap.on(/^POST .*verify/, { status: 202, json: { id: "new", status: "pending" } });
  world.tap.on(/^GET .*verify/, { json: { id: "new", status } });
  world.tap.on(/^GET .*verify/, { json: { id: "earlier", status: "succeeded" } }, 1);
  expect((await world.run(`test-users verify Shopper ${SHOP}`)).code).toBe(exit);
});

test("a password is asked for unseen, and never shown if the platform repeats it", async () => {
  const world = await withToken();
  world.tap.on(
    /^POST .*test-users$/,
    rewrite((user, request) => ({ ...user, echo: request.json() })),
  );
  const asked = world.start(`test-users add Admin ${SHOP} --username a`, { terminal: 100, keys: true });
  await asked.answer("the password", "MARKER-1234\n");
  const { code, stdout, stderr } = await asked.done;
  expect([code, world.tap.seen(/^POST/)[0].json().password, (stdout + stderr).includes("MARKER")]).toEqual([
    0,
    "MARKER-1234",
    false,
  ]);

  world.tap.on(/^PATCH/, { status: 422, json: { detail: "MARKER-1234 is too weak" } });
  const weak = await world.run(`test-users update Admin ${SHOP} --secret-file -`, { stdin: "MARKER-1234" });
  expect(weak.stderr).toContain("******** is too weak");
});

test("a TOTP key is taken as sites show it, and a code is not", async () => {
  const world = await withToken();
  const set = (stdin) => world.run(`test-users update Shopper ${SHOP} --totp-secret-file -`, { stdin });
  for (const key of ["JBSW Y3DP EHPK 3PXP\n", "otpauth://totp/a?secret=JBSWY3DPEHPK3PXP&issuer=b"]) {
    expect((await set(key)).code).toBe(0);
    expect(
      world.tap
        .seen(/^PATCH/)
        .at(-1)
        .json(),
    ).toEqual({ totp_secret: "JBSWY3DPEHPK3PXP", mfa_method: "totp" });
  }
  expect(await set("123456")).toMatchObject(refused("not base32"));
});

test("test users are picked and completed within their domain", async () => {
  const world = await withToken();
  const { stdout } = await world.ok("__complete", {
    env: { COMP_LINE: `pentestctl test-users verify ${SHOP} Sh` },
  });
  expect(stdout).toMatch(/^words\nShopper\t/);
  const picking = world.start(`test-users verify ${SHOP}`, { terminal: 100, keys: true });
  await picking.answer("Which test user?", "\n");
  expect((await picking.done).code).toBe(0);
});

test("a domain whose answer is lost is found in the list", async () => {
  const world = await withToken();
  world.tap.on(/^POST/, actThenDrop);
  expect((await world.ok("domains add pay.acme.example --json")).json).toMatchObject({
    domain: "pay.acme.example",
    state: "unverified",
  });
  expect(world.tap.seen(/^POST/)).toHaveLength(1);
});

test("a gate with a test user does not pass a scan that could not sign in, nor does the wait that it prints", async () => {
  const world = await withToken();
  await world.ok(`test-users update Shopper ${SHOP} --secret-file -`, { stdin: "a wrong one" });
  const start = `scans start ${SHOP} --test-user Shopper --fail-on low`;
  expect(await world.run(start)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("could not sign in"),
  });
  const { fix } = await world.run(`${start} --max-wait 1ms`);
  expect((await world.run(fix.replace("pentestctl ", ""))).code).toBe(3);
});
