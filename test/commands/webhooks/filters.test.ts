import { expect, test } from "vitest";
import { jsonLines } from "../../support/listener.ts";
import { refused } from "../../support/refused.ts";
import { BAD_GATEWAY } from "../../support/servers.ts";
import { logEvent } from "../../support/webhooks.ts";
import { subscribe, until, withToken } from "../../support/world.ts";

test("the list says since when a webhook has been failing, in few requests however long its log is", async () => {
  const world = await withToken();
  for (const name of ["fine", "failing"]) await subscribe(world, `https://${name}.example`);
  const [fine, failing] = world.acme.webhooks;
  const many = (count, status) => Array.from({ length: count }, () => logEvent(world, failing, { status }));
  failing.last_success_at = many(700, "sent").at(-1).created_at;
  world.clock.advance(30 * 86_400_000);
  const failures = many(2345, "failed");
  failing.last_failure_at = failures.at(-1).created_at;

  expect((await world.ok("webhooks list --json")).json).toMatchObject([
    { id: fine.id, failing_since: null },
    { id: failing.id, failing_since: failures[0].created_at },
  ]);
  expect(world.tap.seen(/deliveries/).length).toBeLessThan(8);
  const { stdout } = await world.ok("webhooks list --state failing", { terminal: 80 });
  expect(stdout).toMatch(/^ID +STATE +FAILING SINCE.*\n\S+ +failing +39 minutes ago.*\n$/i);

  world.tap.on(/deliveries/, BAD_GATEWAY);
  const { rows, stderr } = await world.ok("webhooks list");
  expect([rows.length, stderr]).toEqual([2, expect.stringContaining("could not find out when")]);
});

test("deliveries are filtered by time and event, and the log is read no further than needed", async () => {
  const world = await withToken();
  const { id } = await subscribe(world);
  const log = (event) => logEvent(world, world.acme.webhooks[0], { event }).id;
  for (let n = 0; n < 500; n++) log("scan.failed");
  world.clock.advance(86_400_000);
  const recent = ["scan.failed", "review.finished", "scan.failed"].map(log);
  const shown = async (flags) =>
    (await world.ok(`webhooks deliveries ${id} ${flags}`)).rows.map(([one]) => one);
  expect(await shown("--since 1h --all")).toEqual(recent.toReversed());
  expect(world.tap.seen(/deliveries/)).toHaveLength(1);
  expect(await shown("--since 1h --event Scan.Failed")).toEqual([recent[2], recent[0]]);
  expect(await shown("--event review.finished")).toEqual([recent[1]]);
  expect(await world.run(`webhooks deliveries ${id} --event scan.faild`)).toMatchObject(
    refused("did you mean scan.failed?"),
  );
});

test("--follow sees an unfinished delivery change several pages back, and then reads only the first page", async () => {
  const world = await withToken();
  await subscribe(world);
  const [webhook] = world.acme.webhooks;
  const old = logEvent(world, webhook, { status: "pending" });
  const newest = Array.from({ length: 250 }, () => logEvent(world, webhook)).at(-1);
  const follow = world.start(`webhooks deliveries ${webhook.id} --follow --limit 1 --json`);
  await until(() => follow.stdout.includes(newest.id));
  old.status = "sent";
  await until(() => follow.stdout.includes(old.id));
  world.tap.requests.length = 0;
  await until(() => world.tap.seen(/page=1/).length >= 3);
  follow.interrupt();
  expect([(await follow.done).code, world.tap.seen(/page=2/)]).toEqual([0, []]);
  expect(jsonLines(follow.stdout).map(({ id }) => id)).toEqual([newest.id, old.id]);
});
