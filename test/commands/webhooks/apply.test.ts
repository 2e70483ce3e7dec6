import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { deliver, newEnvelope } from "../../../src/sandbox/simulation/deliveries.ts";
import { refused } from "../../support/refused.ts";
import { actThenDrop, BAD_GATEWAY, recorder, rewrite, send } from "../../support/servers.ts";
import { isSignedBy, writesOf } from "../../support/webhooks.ts";
import { signedIn, subscribe, until, withToken, words } from "../../support/world.ts";

const CREATE = /^POST \/webhooks$/;
const at = (name) => `https://hooks.example.com/${name}`;
const entry = (name, more) => ({ url: at(name), events: ["scan.failed"], ...more });

/** A world with a file of these entries, and the line that applies it. */
async function withFile(entries, open = withToken) {
  const world = await open();
  world.secrets = world.file("secrets");
  world.write = (webhooks) => world.file("hooks.json", JSON.stringify({ version: 1, webhooks }, null, 1));
  world.look = `webhooks apply ${world.write(entries)}`;
  world.line = `${world.look} --secret-dir ${world.secrets} --yes`;
  world.urls = () => world.acme.webhooks.map(({ url }) => url);
  world.saved = (id) => readFileSync(join(world.secrets, `${id}.secret`), "utf8");
  world.hasEachSecret = () => world.acme.webhooks.every(({ id, meta }) => world.saved(id) === meta.secret);
  return world;
}

/** Makes a webhook as another machine would, which takes no turn and refuses no twin. */
const madeElsewhere = (world, url, business_unit = null) =>
  send(`${world.sandbox.url}/api/v1/webhooks`, {
    headers: { authorization: `Bearer ${world.token}`, "content-type": "application/json" },
    body: JSON.stringify({ url, events: ["*"], business_unit }),
  });

test("it creates what is missing, changes only what differs, and then has nothing to do", async () => {
  const world = await withFile([
    entry("same"),
    entry("other", { events: ["*"], active: true }),
    entry("new"),
  ]);
  const same = await subscribe(world, "https://HOOKS.example.com/same", "--events scan.failed --inactive");
  const other = await subscribe(world, at("other"), "--events scan.failed --inactive --business-unit retail");
  const stranger = await subscribe(world, at("stranger"));
  world.tap.requests.length = 0;

  const { json, stderr } = await world.ok(`${world.line} --json`);
  const made = world.acme.webhooks[3];
  expect(json).toEqual([
    { action: "keep", url: at("same"), id: same.id },
    {
      action: "update",
      url: at("other"),
      id: other.id,
      business_unit: "retail",
      changes: { events: ["*"], active: true },
    },
    { action: "create", url: at("new"), id: made.id },
  ]);
  expect(world.tap.seen(/^(PATCH|POST|DELETE)/).map((request) => request.json())).toEqual([
    { events: ["*"], is_active: true },
    { url: at("new"), events: ["scan.failed"], is_active: true },
  ]);
  expect(stderr).toContain(`which --prune would delete: ${stranger.id}`);
  expect([world.saved(made.id), statSync(join(world.secrets, `${made.id}.secret`)).mode & 0o777]).toEqual([
    made.meta.secret,
    0o600,
  ]);

  world.tap.requests.length = 0;
  expect((await world.ok(world.line, { terminal: 80 })).stdout).toBe("Nothing to change: 3 kept.\n");
  expect(world.tap.requests.map(({ line }) => line)).toEqual(["GET /webhooks"]);
});

test("--check exits 3 on drift with one request, and neither it nor --dry-run writes anything", async () => {
  const world = await withFile([entry("a")]);
  world.useToken(world.sandbox.issue("service", ["webhooks:read"]));
  expect(await world.run(`${world.look} --check --json`)).toMatchObject({
    code: 3,
    json: [{ action: "create", url: at("a"), id: null }],
    error: { code: "drift" },
  });
  expect(world.tap.requests).toHaveLength(1);
  expect((await world.ok(`${world.line} --dry-run`)).rows[0].slice(0, 2)).toEqual(["create", at("a")]);
  expect([writesOf(world), existsSync(world.secrets), existsSync(world.config)]).toEqual([[], false, false]);

  world.useToken(world.token);
  await world.ok(world.line);
  await subscribe(world, at("stranger"));
  await world.ok(`${world.look} --check`);
  expect((await world.run(`${world.look} --check --prune`)).code).toBe(3);
});

test("a person sees the plan first, and what they agreed to must still be the plan", async () => {
  const world = await withFile([entry("a")]);
  const line = world.line.replace(" --yes", "");
  expect(await world.run(line)).toMatchObject(refused("add --yes"));
  const ask = async (answer, meanwhile) => {
    const apply = world.start(line, { terminal: 100, keys: true });
    await until(() => apply.stderr.includes("Make 1 change?"));
    expect(apply.stderr).toContain(`+ create webhook ${at("a")}\n    events: [scan.failed]`);
    await meanwhile?.();
    await apply.answer("Make 1 change?", answer);
    return apply.done;
  };
  expect([(await ask("n\r")).code, world.urls()]).toEqual([1, []]);
  expect([(await ask("y\r", () => madeElsewhere(world, at("a")))).code, world.urls()]).toEqual([
    7,
    [at("a")],
  ]);
  world.acme.webhooks.length = 0;
  expect([(await ask("y\r")).code, world.hasEachSecret(), world.urls()]).toEqual([0, true, [at("a")]]);
});

test("without a proven place for the secrets, nothing is changed", async () => {
  const world = await withFile([entry("old", { active: false }), entry("new")]);
  await subscribe(world, at("old"));
  world.tap.requests.length = 0;
  expect(await world.run(`${world.look} --yes`)).toMatchObject(
    refused("--secret-dir FOLDER or --secret-cmd"),
  );
  expect(await world.run(`${world.look} --yes --secret-dir ${world.file("plain", "x")}`)).toMatchObject(
    refused("cannot write secrets"),
  );
  expect(await world.run(`${world.look} --yes --secret-cmd no-such-tool`)).toMatchObject(
    refused("no command"),
  );
  expect(writesOf(world)).toEqual([]);
});

test("--secret-cmd is told whose secret it gets, and a failure of it stops the run and loses nothing", async () => {
  const world = await withFile([entry("a"), entry("b"), entry("c")]);
  const command = `[ $PENTESTCTL_WEBHOOK_URL != ${at("b")} ] && cat > ${world.folder}/$PENTESTCTL_WEBHOOK_ID`;
  const line = [...words(world.look), "--secret-cmd", command, "--yes", "--json"];
  const { code, json, error } = await world.run(line);
  const [a, b] = world.acme.webhooks;
  expect([code, json.map(({ id, outcome }) => [id, outcome])]).toEqual([
    1,
    [
      [a.id, undefined],
      [b.id, "failed"],
      [null, "skipped"],
    ],
  ]);
  const recovery = error.message.match(/saved in (\S+\.secret)/)[1];
  expect([world.file(a.id), recovery].map((path) => readFileSync(path, "utf8"))).toEqual([
    a.meta.secret,
    b.meta.secret,
  ]);
  expect((await world.ok(line)).stderr).toContain(`is still in ${recovery}`);
  expect(world.urls()).toEqual(["a", "b", "c"].map(at));
});

describe("--prune", () => {
  test("deletes last, and erases the account's copy of the secret", async () => {
    const world = await withFile([entry("new")], signedIn);
    const old = await subscribe(world, at("old"));
    world.tap.requests.length = 0;
    await world.ok(`${world.line} --prune`);
    expect(writesOf(world)).toEqual(["POST /webhooks", `DELETE /webhooks/${old.id}`]);
    expect([...world.keychain.entries.keys()].filter((key) => key.includes("webhook"))).toEqual([]);
  });

  test.each([
    ["is refused", { status: 422, json: { detail: "No" } }],
    ["has lost its secret", actThenDrop],
  ])("deletes nothing if a successor %s", async (_, fault) => {
    const world = await withFile([entry("new")]);
    await subscribe(world, at("old"));
    world.tap.on(CREATE, fault, 1);
    const { code, json } = await world.run(`${world.line} --prune --json`);
    expect([code > 0, json[1], world.urls()[0]]).toMatchObject([
      true,
      { action: "delete", outcome: "skipped" },
      at("old"),
    ]);
  });

  test("deletes nothing while a successor's live secret is in a recovery file", async () => {
    const world = await withFile([entry("new")]);
    await subscribe(world, at("old"));
    for (const command of ["false", "cat"]) {
      const { code } = await world.run(`${world.look} --prune --secret-cmd ${command} --yes`);
      expect([code, world.urls()]).toEqual([1, [at("old"), at("new")]]);
    }
    await world.ok(`webhooks rotate ${at("new")} --secret-dir ${world.secrets} --yes`);
    const { stderr } = await world.ok(`${world.line} --prune`);
    expect([stderr, world.urls()]).toEqual([
      expect.stringContaining("rotated since, so delete"),
      [at("new")],
    ]);
  });

  test.each([
    "",
    "# all gone\n",
    "version: 1\n",
    "webhooks:\n",
    "webhooks: []",
    "webhooks:\n  - url: https://a.exa",
  ])("deletes nothing for the file %j", async (text) => {
    const world = await withFile([]);
    await subscribe(world);
    world.file("hooks.json", text);
    expect([(await world.run(`${world.line} --prune`)).code, world.acme.webhooks.length]).toEqual([2, 1]);
  });
});

describe("webhooks that share a URL", () => {
  test("are told apart by their unit", async () => {
    const world = await withFile([entry("a"), entry("a", { business_unit: "retail" })]);
    await world.ok(world.line);
    world.write([entry("a", { business_unit: "retail", active: false }), entry("a")]);
    await world.ok(world.line);
    expect(world.acme.webhooks).toMatchObject([
      { business_unit: null, is_active: true },
      { business_unit: "retail", is_active: false },
    ]);
  });

  test.each([
    [[entry("a"), entry("a")], [], /line 10: the entry at line 4 has the same URL/],
    [[entry("a")], ["", ""], /line 4: several webhooks have this URL and business unit: wh_\w+, wh_/],
    [[entry("a")], ["retail", "payments"], /line 4: .* does not say which/],
  ])("are refused where that leaves two: %j, %j", async (entries, units, cause) => {
    const world = await withFile(entries);
    for (const unit of units) await madeElsewhere(world, at("a"), unit || null);
    world.tap.requests.length = 0;
    expect([await world.run(`${world.line} --prune`), writesOf(world)]).toMatchObject([refused(cause), []]);
  });
});

describe("a create without an answer", () => {
  test("is reported on every run until its secret is rotated, and is never made twice", async () => {
    const world = await withFile([entry("a"), entry("b")]);
    world.tap.on(CREATE, actThenDrop, 1);
    const first = await world.run(world.line);
    const fix = `pentestctl webhooks rotate ${world.acme.webhooks[0].id} --secret-dir ${world.secrets} --yes`;
    expect([first.code, first.fix, first.rows.map((row) => row[4])]).toEqual([
      8,
      fix,
      ["secret_lost", "created"],
    ]);
    expect(await world.run(`${world.line} --json`)).toMatchObject({
      code: 8,
      error: { code: "secret_lost", fix },
    });
    expect(await world.run(`${world.line} --check --json`)).toMatchObject({ code: 3, error: { fix } });
    expect((await world.run(`${world.look} --check`)).fix).toContain("--secret-dir secrets");
    await world.follow(first);
    await world.ok(world.line);
    expect([world.tap.seen(CREATE).length, world.hasEachSecret()]).toEqual([2, true]);
  });

  test("is no longer reported once another machine has rotated it", async () => {
    const world = await withFile([entry("a")]);
    world.tap.on(CREATE, actThenDrop, 1);
    await world.run(world.line);
    const env = { PENTESTCTL_CONFIG_DIR: world.file("elsewhere") };
    await world.ok(`webhooks rotate ${world.acme.webhooks[0].id} --yes --json`, { env });
    expect((await world.run(world.line)).code).toBe(0);
  });

  test("is waited for, since it may land late", async () => {
    const world = await withFile([entry("a")]);
    let late = null;
    world.tap.on(
      CREATE,
      (request) => {
        late = { ...request, at: world.clock.now() + 20_000 };
        return BAD_GATEWAY;
      },
      1,
    );
    world.tap.on(/^GET \/webhooks$/, async () => {
      if (late && world.clock.now() >= late.at && world.urls().length === 0) await late.pass();
    });
    expect(await world.run(`${world.line} --json`)).toMatchObject({
      code: 8,
      json: [{ outcome: "secret_lost" }],
    });
    expect(world.urls()).toEqual([at("a")]);
  });

  test("is made by the next run if it never landed", async () => {
    const world = await withFile([entry("a")]);
    world.tap.on(CREATE, BAD_GATEWAY, 1);
    const failed = await world.run(world.line);
    expect([failed.code, failed.fix]).toEqual([7, `pentestctl ${world.line}`]);
    await world.follow(failed);
    expect([world.urls(), world.hasEachSecret()]).toEqual([[at("a")], true]);
  });

  test("that never landed is not blamed for a webhook that another machine makes later", async () => {
    const world = await withFile([entry("a")]);
    world.tap.on(CREATE, BAD_GATEWAY, 1);
    await world.run(world.line);
    world.clock.advance(3_600_000);
    await world.ok(`${world.look} --secret-cmd cat --yes`, {
      env: { PENTESTCTL_CONFIG_DIR: world.file("ci") },
    });
    expect((await world.run(world.line)).code).toBe(0);
  });

  test("is the one to delete, if the webhook has been made again by hand", async () => {
    const world = await withFile([entry("a")]);
    world.tap.on(CREATE, actThenDrop, 1);
    await world.run(world.line);
    await madeElsewhere(world, at("a"));
    expect((await world.run(world.line)).fix).toBe(`pentestctl webhooks delete ${world.acme.webhooks[0].id}`);
  });

  test("stops the run after three in a row", async () => {
    const world = await withFile(["a", "b", "c", "d", "e"].map((name) => entry(name)));
    world.tap.on(CREATE, actThenDrop);
    expect([(await world.run(world.line)).code, world.urls().length]).toEqual([8, 3]);
  });

  test("is not risked where it could not be noted", async () => {
    const world = await withFile([entry("a")]);
    mkdirSync(world.config);
    writeFileSync(join(world.config, "lost-secrets.json"), "{");
    expect([(await world.run(`${world.line} --json`)).error.code, world.urls()]).toEqual([
      "state_corrupt",
      [],
    ]);
  });
});

test("two runs at once create each webhook once", async () => {
  const world = await withFile([entry("a"), entry("b"), entry("c")]);
  await Promise.all([world.ok(world.line), world.ok(world.line)]);
  expect([world.urls().length, world.hasEachSecret()]).toEqual([3, true]);
});

test("Ctrl-C keeps the secret that is on its way, and starts nothing new", async () => {
  const world = await withFile([entry("a"), entry("b")]);
  world.tap.on(CREATE, () => apply.interrupt());
  const apply = world.start(world.line);
  expect([(await apply.done).code, world.urls(), world.hasEachSecret()]).toEqual([130, [at("a")], true]);
});

test.each([
  ["its answer", true, 1],
  ["the list alone", false, 2],
])("a URL that the platform respells in %s is named, and not made again", async (_, isInAnswer, count) => {
  const world = await withFile([entry("a/"), entry("b/")]);
  const respell = (webhook) => void Object.assign(webhook, { url: webhook.url.replace(/\/$/, "") });
  world.tap.on(
    CREATE,
    rewrite(({ webhook }) => [world.acme.webhooks.at(-1), ...(isInAnswer ? [webhook] : [])].forEach(respell)),
  );
  for (let run = 0; run < 2; run++) {
    const { code, stderr } = await world.run(world.line);
    expect([code, stderr, world.urls().length]).toEqual([
      1,
      expect.stringContaining(`spells its URL ${at("a")}`),
      count,
    ]);
  }
});

test("a create that the platform makes otherwise than asked is no success", async () => {
  const world = await withFile([entry("a", { active: false })]);
  world.tap.on(
    CREATE,
    rewrite(() => void Object.assign(world.acme.webhooks[0], { is_active: true })),
    1,
  );
  expect(await world.run(`${world.line} --json`)).toMatchObject({ code: 1, error: { code: "not_applied" } });
  await world.ok(world.line);
  expect(world.acme.webhooks).toMatchObject([{ is_active: false }]);
});

test("a secret that comes without an id is rescued, and not given to a command that stores by id", async () => {
  const world = await withFile([entry("a"), entry("b")]);
  world.tap.on(
    CREATE,
    rewrite(({ secret }) => ({ secret })),
  );
  const { code, stderr } = await world.run(
    `${world.look} --secret-cmd 'cat > ${world.file("out")}$PENTESTCTL_WEBHOOK_ID' --yes`,
  );
  expect([code, existsSync(world.file("out")), world.urls().length]).toEqual([1, false, 1]);
  expect(readFileSync(stderr.match(/error: .*saved in (\S+\.secret)/)[1], "utf8")).toBe(
    world.acme.webhooks[0].meta.secret,
  );
});

test("a --secret-cmd must tell several new webhooks apart, and need not for one", async () => {
  const world = await withFile([entry("a"), entry("b")]);
  const line = `${world.look} --secret-cmd 'cat > ${world.file("out")}' --yes`;
  expect([await world.run(line), writesOf(world)]).toMatchObject([
    refused("cannot tell the webhooks apart"),
    [],
  ]);
  await madeElsewhere(world, at("a"));
  await world.ok(line);
  expect(readFileSync(world.file("out"), "utf8")).toBe(world.acme.webhooks[1].meta.secret);
});

test("an outdated file in --secret-dir gets a warning", async () => {
  const world = await withFile([entry("a")]);
  await world.ok(world.line);
  await world.ok(`webhooks rotate ${world.acme.webhooks[0].id} --yes --json`);
  expect((await world.ok(world.line)).stderr).toContain("has an outdated secret");
});

test.each([1, 2, 3])(
  "at --fail-rate 0.1 and seed %i, the printed fixes end with exactly 50 that verify",
  async (seed) => {
    const receiver = await recorder();
    const entries = Array.from({ length: 50 }, (_, n) => ({ url: `${receiver.url}/${n}`, events: ["*"] }));
    const world = await withFile(entries, () => withToken({ failRate: 0.1, seed }));
    let runs = 0;
    for (let line = world.line, done = false; !done; runs++) {
      const { code, fix, stderr } = await world.run(line);
      expect(runs, stderr).toBeLessThan(40);
      done = code === 0 && line === world.line;
      line = code === 0 ? world.line : fix.replace(/^pentestctl /, "");
    }
    // Whatever was still on its way has landed by now.
    world.clock.advance(60_000);
    const { webhooks } = world.acme;
    expect([
      runs > 1,
      webhooks.length,
      new Set(world.urls()).size,
      readdirSync(world.secrets).length,
    ]).toEqual([true, 50, 50, 50]);
    const { platform } = world.sandbox;
    for (const webhook of webhooks) {
      deliver(world.acme, webhook, newEnvelope(platform, "webhook.test", { webhook_id: webhook.id }));
    }
    await until(() => receiver.got.length === 50);
    expect(receiver.got.filter((got) => !isSignedBy(world.saved(got.envelope.data.webhook_id), got))).toEqual(
      [],
    );
  },
);
