import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { installed } from "../support/processes.ts";
import { serve } from "../support/servers.ts";
import { isSignedBy } from "../support/webhooks.ts";
import { until } from "../support/world.ts";

const fileOf = (urls) => JSON.stringify({ webhooks: urls.map((url) => ({ url, events: ["*"] })) });
const APPLY = "exec pentestctl webhooks apply hooks.json --secret-dir secrets --yes";

test("an apply that is killed while a create is answered makes no second webhook, and its rerun names the lost secret", async () => {
  const world = await installed();
  world.file("hooks.json", fileOf(["https://a.example", "https://b.example"]));
  world.tap.on(/^POST/, async ({ pass }) => (await pass()) && apply.kill("SIGKILL") && "drop", 1);
  const apply = world.spawn(APPLY);
  await apply.done;
  const { code, stderr } = await world.sh(APPLY);
  expect([code, world.acme.webhooks.length]).toEqual([8, 2]);
  expect((await world.sh(`${stderr.match(/fix: +(.*)/)[1]} && ${APPLY}`)).code).toBe(0);
  for (const { id, meta } of world.acme.webhooks) {
    expect(readFileSync(world.file(`secrets/${id}.secret`), "utf8")).toBe(meta.secret);
  }
});

test("with events flowing, rotate --all and the printed resend leave every event handled once", async () => {
  const world = await installed();
  const [secrets, handled] = [new Map(), []];
  const receiver = await serve(({ url, headers }, body, response) => {
    const isGenuine = isSignedBy(secrets.get(url), { headers, body });
    if (isGenuine) handled.push(`${url} ${JSON.parse(body).data.updated_at}`);
    response.writeHead(isGenuine ? 200 : 401).end();
  });
  const { webhooks } = world.acme;
  const deploy = () => {
    for (const { id, url } of webhooks)
      secrets.set(new URL(url).pathname, readFileSync(world.file(`secrets/${id}.secret`)));
  };
  world.file("hooks.json", fileOf(["a", "b", "c"].map((name) => `${receiver}/${name}`)));
  await world.sh(APPLY);
  deploy();

  let [events, isFlowing] = [0, true];
  const flow = (async () => {
    for (; isFlowing; events++) {
      await world.ok(`vulns update ${world.id(1)} --status ${events % 2 ? "open" : "in_progress"}`);
      await world.clock.sleep(25);
    }
  })();
  const log = () => webhooks.flatMap(({ meta }) => meta.deliveries);
  const { stderr } = await world.sh("pentestctl webhooks rotate --all --secret-dir secrets --yes");
  await until(() => log().filter(({ status }) => status === "failed").length > 6);
  deploy();
  const resend = await world.sh(stderr.match(/pentestctl webhooks resend .*/)[0]);
  isFlowing = false;
  await flow;
  expect(resend.code, resend.stderr).toBe(0);
  await until(() => log().every(({ status }) => status === "sent" || status === "failed"));
  expect([handled.length, new Set(handled).size]).toEqual([3 * events, 3 * events]);
});
