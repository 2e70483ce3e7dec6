import { expect, test } from "vitest";
import { BAD_GATEWAY, rewrite } from "../support/servers.ts";
import { writesOf } from "../support/webhooks.ts";
import { withToken } from "../support/world.ts";

const JIRA = "integrations settings jira";
const input = (world, fields) => `--input ${world.file("input.json", JSON.stringify(fields))}`;

async function withRoutes() {
  const world = await withToken();
  const [first] = (await world.ok(`${JIRA} --json`)).json.routes;
  const more = Array.from({ length: 39 }, (_, at) => ({ repository: `acme/r${at}`, collection_id: "1" }));
  world.routes = [first, ...more];
  await world.ok(`${JIRA} ${input(world, { routes: world.routes })}`);
  world.tap.requests.length = 0;
  return world;
}

test("a list that loses entries shows them, and needs a yes", async () => {
  const world = await withRoutes();
  const line = `${JIRA} ${input(world, { routes: world.routes.slice(0, 1) })}`;
  const refused = await world.run(line);
  expect([refused.code, refused.stderr]).toEqual([
    2,
    expect.stringMatching(/removes 39 entries.*acme\/r38.*add --yes/s),
  ]);
  const asked = world.start(line, { terminal: 100, keys: true });
  await asked.answer("Remove 39 entries?", "\r");
  expect([(await asked.done).code, writesOf(world)]).toEqual([1, []]);
  expect((await world.ok(`${line} --yes --json`)).json.routes).toHaveLength(1);
});

test.each([
  [JIRA, { routes: null }, "routes: {"],
  [JIRA, { jira_priority_map: { critical: "Blocker" } }, "jira_priority_map: high: "],
  ["discovery schedule", { seeds: [] }, 'seeds: "'],
  ["integrations settings slack --severity critical", undefined, 'slack_notify_severities: "high"'],
  ["reviews settings --blocking-severities low", undefined, 'blocking_severities: "critical"'],
])("so does `%s` with %j", async (line, fields, loss) => {
  const world = await withToken();
  await world.ok(`discovery schedule --yes ${input(world, { seeds: ["shop.acme.example"] })}`);
  world.tap.requests.length = 0;
  const { code, stderr } = await world.run(`${line} ${fields ? input(world, fields) : ""}`);
  expect([code, stderr, writesOf(world)]).toEqual([2, expect.stringContaining(loss), []]);
});

test("no list is replaced while the old one cannot be read", async () => {
  const world = await withToken();
  world.tap.on(/^GET .*settings/, BAD_GATEWAY);
  expect([(await world.run(`${JIRA} ${input(world, { routes: [] })}`)).code, writesOf(world)]).toEqual([
    7,
    [],
  ]);
});

test("a field that the platform drops is a failure", async () => {
  const world = await withToken();
  const { code, stderr } = await world.run(`${JIRA} ${input(world, { rutes: [] })}`);
  expect([code, stderr]).toEqual([1, expect.stringContaining("no setting rutes; did you mean routes?")]);
  expect(stderr).not.toContain("Changed");
});

test("so is a route that it drops, or a change that it only acknowledges", async () => {
  const world = await withRoutes();
  const routes = [...world.routes, { repository: "acme/new" }];
  world.tap.on(/^PATCH/, { json: { success: true } });
  for (const line of [`${JIRA} ${input(world, { routes })}`, "org notifications --warning-days 99"]) {
    const { code, error } = await world.run(`${line} --json`);
    expect([code, error.code]).toEqual([1, "not_applied"]);
  }
});

test("a change that the answer leaves out is read back", async () => {
  const world = await withToken();
  world.tap.on(
    /^PATCH/,
    rewrite(() => ({ success: true })),
  );
  expect((await world.ok("org notifications --warning-days 99")).stderr).toContain("Changed the settings");
});
