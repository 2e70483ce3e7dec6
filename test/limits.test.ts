import { expect, test } from "vitest";
import { refused } from "./support/refused.ts";
import { machine, signedOut, withToken } from "./support/world.ts";

// Each limit, just under and just over. The receiver's are in webhooks/listen.test.ts, and Retry-After's in api/retries.test.ts.

const MIB = 2 ** 20;

test("a token may have 8 KiB", async () => {
  const world = await withToken();
  world.sandbox.tokens.admin.meta.secret = "t".repeat(8192);
  for (const give of [
    (token) => world.run("whoami --token-file -", { stdin: `${token}\r\n` }),
    (token) => world.run("whoami", { env: { PENTESTCTL_TOKEN: token } }),
  ]) {
    expect((await give("t".repeat(8192))).code).toBe(0);
    expect(await give("t".repeat(8193))).toMatchObject({ code: 2, stderr: expect.stringContaining("8 KiB") });
  }
  expect(await world.run("whoami --token-file /dev/zero")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("8 KiB"),
  });
});

test.each([
  ["secret", 8192, "8 KiB"],
  ["body", MIB, "1 MiB"],
])("a webhook's %s may have %i bytes", async (part, size, named) => {
  const here = machine();
  const verify = (length) => {
    const files = { secret: "s", body: "b", [part]: "x".repeat(length) };
    return here.run(
      `webhooks verify --secret-file ${here.file("s", files.secret)} --body-file ${here.file("b", files.body)} --timestamp 2026-03-01 --signature ${"0".repeat(64)}`,
    );
  };
  expect((await verify(size)).code).toBe(3);
  expect(await verify(size + 1)).toMatchObject({ code: 2, stderr: expect.stringContaining(named) });
});

test("a JSON answer may have 64 MiB, and a download more", async () => {
  const world = await withToken();
  const answer = (size) => world.tap.on(/./, { body: Buffer.from('{"webhooks": []}'.padEnd(size)) });
  answer(64 * MIB);
  await world.ok("webhooks list");
  answer(64 * MIB + 1);
  expect(await world.run("webhooks list")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("64 MiB"),
  });
  expect(world.tap.requests).toHaveLength(2);
  await world.ok(`api webhooks --output ${world.file("big")}`);
});

test("a selection may have 100,000 ids", async () => {
  const world = await withToken();
  world.tap.on(/./, { status: 401, json: {} });
  const preview = (length) =>
    world.run("tickets preview - --provider jira", {
      stdin: Array.from({ length }, (_, index) => `id_${index}\n`).join(""),
    });
  expect(await preview(100_001)).toMatchObject({ code: 2, stderr: expect.stringContaining("100,000") });
  expect(world.tap.requests).toEqual([]);
  expect((await preview(100_000)).code).toBe(4);
});

test("so may a selection by filter, which is never cut short", async () => {
  const world = await withToken();
  let total = 100_001;
  world.tap.on(/preview/, { status: 401, json: {} });
  world.tap.on(/vulnerabilities\?/, ({ query }) => {
    const first = (query.get("page") - 1) * 100;
    const items = Array.from({ length: Math.min(100, total - first) }, (_, index) => ({
      id: `id_${first + index}`,
      status: "open",
    }));
    return { json: { items, meta: { total_items: total } } };
  });
  expect(await world.run("tickets preview --all --provider jira")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("100,000"),
  });
  total = 100_000;
  const { code, stdout } = await world.run("tickets preview --all --provider jira");
  expect([code, stdout.split("\n").length - 1]).toEqual([4, 100_000]);
});

test("a device name may have 80 characters", async () => {
  const world = await signedOut();
  expect((await world.login(`--device-name ${"é".repeat(80)}`)).code).toBe(0);
  expect(await world.login(`--device-name ${"é".repeat(81)}`)).toMatchObject(refused("80 characters"));
});
