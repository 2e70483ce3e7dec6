import { expect, test } from "vitest";
import { listener } from "../../support/listener.ts";
import { serve } from "../../support/servers.ts";
import { machine, until } from "../../support/world.ts";

/** A target that answers only when told to. */
async function heldTarget() {
  const target = { got: [], held: [], isHolding: true };
  target.url = await serve((_, body, response) => {
    target.got.push(JSON.parse(body).id);
    if (target.isHolding) target.held.push(response);
    else response.end();
  });
  target.release = () => {
    target.isHolding = false;
    for (const response of target.held) response.end();
  };
  return target;
}

test("what cannot be forwarded in time gets 503, is never forwarded, and gets through on its retry", async () => {
  const target = await heldTarget();
  const listen = await listener(machine(), `--json --concurrency 1 --timeout 8 --forward-to ${target.url}`);
  const first = listen.post({ id: "first" });
  await until(() => target.got.length === 1);
  expect(await listen.post({ id: "second" })).toBe(503);
  target.release();
  expect([await first, target.got]).toEqual([200, ["first"]]);
  expect([await listen.post({ id: "second" }), target.got]).toEqual([200, ["first", "second"]]);
});

test.each([
  ["new deliveries", (index) => `d${index}`],
  ["retries of one", () => "same"],
])("behind a hung target, the backlog of %s is bounded in bytes", async (_, idOf) => {
  const target = await heldTarget();
  const listen = await listener(machine(), `--json --concurrency 64 --timeout 8 --forward-to ${target.url}`);
  const data = { filler: "x".repeat(1_000_000) };
  const posts = [];
  for (let index = 0; index < 24; index++) {
    const id = idOf(index);
    posts.push(listen.post({ id, body: JSON.stringify({ id, event: "scan.completed", data }) }));
    // Sent together, they would overflow the room for unfinished bodies instead.
    await new Promise((resolve) => setTimeout(resolve, 40));
  }
  await until(() => listen.lines("rejected").length >= 8);
  target.release();
  const statuses = await Promise.all(posts);
  expect(statuses.filter((status) => status === 200).length).toBeLessThanOrEqual(16);
  expect(statuses).toContain(503);
  expect(statuses).not.toContain(502);
});
