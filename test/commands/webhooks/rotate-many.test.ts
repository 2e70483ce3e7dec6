import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { actThenDrop } from "../../support/servers.ts";
import { writesOf } from "../../support/webhooks.ts";
import { signedIn, subscribe, withToken } from "../../support/world.ts";

async function withThree(open = withToken) {
  const world = await open();
  for (const name of "abc") await subscribe(world, `https://${name}.example/`);
  world.tap.requests.length = 0;
  const { webhooks } = world.acme;
  const folder = world.file("secrets");
  return Object.assign(world, {
    ids: webhooks.map(({ id }) => id),
    place: `--secret-dir ${folder} --yes`,
    live: () => webhooks.map(({ meta }) => meta.secret),
    saved: () => webhooks.map(({ id }) => readFileSync(join(folder, `${id}.secret`), "utf8")),
  });
}

test("--all puts each secret into its own file, shows none, and drops the account's outdated copies", async () => {
  const world = await withThree(signedIn);
  const before = world.live();
  for (let run = 0; run < 2; run++) {
    const { json, stdout, stderr } = await world.ok(`webhooks rotate --all ${world.place} --json`);
    expect(json).toMatchObject(world.ids.map((id) => ({ id, outcome: "rotated" })));
    expect([
      world.saved(),
      world.live().filter((secret) => before.includes(secret) || (stdout + stderr).includes(secret)),
    ]).toEqual([world.live(), []]);
    expect(stderr).toMatch(/pentestctl webhooks resend --all --failed --since \S+ --wait --yes/);
    expect(stderr).not.toContain("warning");
  }
  expect([...world.keychain.entries.keys()].filter((key) => key.includes("webhook"))).toEqual([]);
});

test("several ids give an array, each is rotated once, and one id keeps its record", async () => {
  const world = await withThree();
  const [a, b] = world.ids;
  expect(
    (await world.ok(`webhooks rotate ${a} https://a.example ${b} ${world.place} --json`)).json,
  ).toMatchObject([{ id: a }, { id: b }]);
  expect(writesOf(world)).toHaveLength(2);
  expect((await world.ok(`webhooks rotate ${a} ${world.place} --json`)).json).toMatchObject({
    id: a,
    url: "https://a.example/",
  });
});

test("a mistake is refused before any secret is ended", async () => {
  const world = await withThree();
  const [a, b] = world.ids;
  expect(await world.run(`webhooks rotate ${a} ${b} --yes --json`)).toMatchObject(
    refused("a place of its own"),
  );
  expect(await world.run(`webhooks rotate --all --secret-file ${world.file("one")} --yes`)).toMatchObject(
    refused("a place of its own"),
  );
  expect(await world.run(`webhooks rotate ${a} --all ${world.place}`)).toMatchObject(refused("not both"));
  expect((await world.run(`webhooks rotate ${a} wh_0000ffff ${world.place}`)).code).toBe(6);
  expect(writesOf(world)).toEqual([]);
});

test("--secret-cmd is told whose secret it gets, and its first failure stops the rest", async () => {
  const world = await withThree();
  const [a, b, c] = world.ids;
  const before = world.live();
  const command = `[ $PENTESTCTL_WEBHOOK_ID != ${b} ] && { echo $PENTESTCTL_WEBHOOK_URL; cat; } > ${world.file("out")}`;
  const { code, json, error } = await world.run([
    "webhooks",
    "rotate",
    "--all",
    "--secret-cmd",
    command,
    "--yes",
    "--json",
  ]);
  expect([code, json.map(({ outcome }) => outcome)]).toEqual([1, ["rotated", "failed", "skipped"]]);
  expect(readFileSync(world.file("out"), "utf8")).toBe(`https://a.example/\n${world.live()[0]}`);
  expect(readFileSync(error.message.match(/saved in (\S+\.secret)/)[1], "utf8")).toBe(world.live()[1]);
  expect([world.live()[2], error.fix]).toEqual([
    before[2],
    expect.stringContaining(`webhooks rotate ${c} --secret-cmd`),
  ]);
  expect(writesOf(world)).toEqual([a, b].map((id) => `PATCH /webhooks/${id}`));
});

test("after a lost answer, the fix repairs that secret and does the rest", async () => {
  const world = await withThree();
  const [, b, c] = world.ids;
  world.tap.on(new RegExp(`^PATCH .*${b}`), actThenDrop, 1);
  const failed = await world.run(`webhooks rotate --all ${world.place}`);
  expect([failed.code, failed.fix]).toEqual([8, `pentestctl webhooks rotate ${b} ${c} ${world.place}`]);
  await world.follow(failed);
  expect(world.saved()).toEqual(world.live());
});

test.each([
  [{ status: 429, headers: { "retry-after": "3600" }, body: "{}" }, 1],
  [{ status: 404, json: { detail: "Webhook not found" } }, 2],
])("after %j, the fix does only what is left", async (answer, from) => {
  const world = await withThree();
  world.tap.on(new RegExp(`^PATCH .*${world.ids[1]}`), answer);
  const { fix } = await world.run(`webhooks rotate --all ${world.place}`);
  expect(fix).toBe(`pentestctl webhooks rotate ${world.ids.slice(from).join(" ")} ${world.place}`);
});

test("a rotation that may still land is waited for, or it would end the next secret", async () => {
  const world = await withThree();
  let late = null;
  world.tap.on(
    /^PATCH/,
    (request) => {
      late = { ...request, at: world.clock.now() + 20_000 };
      return "drop";
    },
    1,
  );
  world.tap.on(/^GET/, async () => {
    if (!late || world.clock.now() < late.at) return;
    await late.pass();
    late = null;
  });
  await world.follow(await world.run(`webhooks rotate --all ${world.place}`));
  expect([late, world.saved()]).toEqual([null, world.live()]);
});

test("create takes --secret-dir", async () => {
  const world = await withThree();
  const { id } = await subscribe(
    world,
    "https://new.example",
    `--events '*' --secret-dir ${world.file("secrets")}`,
  );
  expect(readFileSync(world.file(`secrets/${id}.secret`), "utf8")).toBe(world.live().at(-1));
});

test("a --secret-cmd that cannot tell the webhooks apart is refused before any request", async () => {
  const world = await withThree();
  const blind = world.file("blind.sh", "cat > HOOK_");
  for (const command of ["cat > HOOK_", "cat > HOOK_$WEBHOOK_ID", `sh ${blind}`]) {
    for (const which of ["--all", world.ids.join(" ")]) {
      expect(await world.run(`webhooks rotate ${which} --yes --secret-cmd '${command}'`)).toMatchObject(
        refused("cannot tell the webhooks apart"),
      );
    }
  }
  const quoted = [
    "webhooks",
    "rotate",
    "--all",
    "--yes",
    "--secret-cmd",
    "cat > 'HOOK_$PENTESTCTL_WEBHOOK_ID'",
  ];
  expect(await world.run(quoted)).toMatchObject(refused("cannot tell the webhooks apart"));
  expect(world.tap.requests).toEqual([]);
});

test("the URL does not tell two webhooks apart that share it", async () => {
  const world = await withThree();
  world.acme.webhooks[1].url = "https://A.example";
  const line = "webhooks rotate --all --yes --secret-cmd 'cat; echo $PENTESTCTL_WEBHOOK_URL'";
  expect([await world.run(line), writesOf(world)]).toMatchObject([refused("cannot tell"), []]);
});

test.each(["FOLDER/keep", "sh FOLDER/keep", "keep", "~/keep"])(
  "the script `%s` tells them apart",
  async (command) => {
    const world = await withThree();
    writeFileSync(world.file("keep"), `#!/bin/sh\ncat > ${world.folder}/$PENTESTCTL_WEBHOOK_ID\n`, {
      mode: 0o755,
    });
    const env = { PATH: `${world.folder}:${process.env.PATH}`, HOME: world.folder };
    await world.ok(`webhooks rotate --all --yes --secret-cmd '${command.replace("FOLDER", world.folder)}'`, {
      env,
    });
    expect(world.ids.map((id) => readFileSync(world.file(id), "utf8"))).toEqual(world.live());
  },
);
