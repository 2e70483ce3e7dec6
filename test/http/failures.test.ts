import { expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { recorder } from "../support/servers.ts";
import { signedIn, signedOut, subscribe, withToken } from "../support/world.ts";

const PAGE = `<!DOCTYPE html><html><body>${"Gateway trouble. ".repeat(500)}</body></html>`;

test.each([
  [{ status: 400, json: { detail: "Bad" } }, 2, "Bad"],
  [
    { status: 422, json: { detail: [{ loc: ["query", "limit"], msg: "too big" }] } },
    2,
    "query.limit: too big",
  ],
  [{ status: 401, json: { error: "Nope" } }, 4, "PENTESTCTL_TOKEN"],
  [
    { status: 402, json: { error: { message: "No credits", code: "scan_credit_limit_reached" } } },
    5,
    "No credits",
  ],
  [{ status: 403, json: { detail: "Plan", error_code: "plan" } }, 5, "Plan"],
  [{ status: 404, json: { detail: "Gone" } }, 6, "Gone"],
  [{ status: 418, body: "" }, 1, "answered 418"],
  [{ status: 500, json: { detail: "Oops" } }, 7, "Oops"],
  [{ status: 502, body: PAGE }, 7, "502 with an HTML page"],
  [{ status: 200, body: PAGE }, 1, "HTML page, not JSON"],
  [{ status: 200, body: '{"items": [{"id"' }, 7, "cut short"],
  [{ status: 200, json: { items: [{ title: "x" }], meta: { total_items: 1 } } }, 1, "items.0.id is missing"],
  [{ status: 200, json: null }, 1, "unexpected shape"],
])("answer %# gives its exit code and one short line", async (answer, code, words) => {
  const world = await withToken();
  world.tap.on(/./, answer);
  const result = await world.run("vulns list --json");
  expect(result).toMatchObject({ code, stdout: "", error: { message: expect.stringContaining(words) } });
  expect(result.stderr).toMatch(/^.{1,300}\n$/);
});

test("a body that never ends is cut off at the time limit", async () => {
  const world = await withToken();
  world.tap.on(/./, ({ response }) => response.write("{") && "handled");
  const result = await world.run("vulns list --timeout 0.2");
  expect(result).toMatchObject({
    code: 7,
    stderr: expect.stringMatching(/^error: .* within 0.2 s \(--timeout\)\n$/),
  });
});

test("a redirect is reported, and its target gets nothing", async () => {
  const [world, elsewhere] = await Promise.all([withToken(), recorder()]);
  world.tap.on(/./, { status: 307, headers: { location: `${elsewhere.url}/x?session=abc` } });
  const { code, stderr } = await world.run("vulns list");
  expect([code, elsewhere.got]).toEqual([1, []]);
  expect(stderr).toContain(`redirects to ${elsewhere.url}/x (307)`);
});

test("a stored token goes only to the origin that issued it", async () => {
  const [world, elsewhere] = await Promise.all([signedIn(), recorder()]);
  const { code, stderr } = await world.run(`vulns list --base-url ${elsewhere.url}`);
  expect([code, elsewhere.got]).toEqual([4, []]);
  expect(stderr).toContain("its token is not sent");
});

test.each(["../tokens", "..", ".", "a/b?c", "a\\b", "", " ", "a\nb"])(
  "the id %j is refused before any request",
  async (id) => {
    const world = await withToken();
    expect(await world.run(["webhooks", "delete", id, "--yes"])).toMatchObject(
      refused(id.trim() ? "is not an id" : "<webhook> is empty"),
    );
    expect(world.tap.requests).toEqual([]);
  },
);

test.each([
  ["a?b#c", "a%3Fb%23c"],
  ["%2e%2e", "%252e%252e"],
])("the id %j stays one path segment", async (id, sent) => {
  const world = await withToken();
  expect((await world.run(["webhooks", "get", id])).code).toBe(6);
  expect(world.tap.requests.map(({ line }) => line)).toEqual([`GET /webhooks/${sent}`]);
});

test("--debug traces requests and shows no token, device code or secret", async () => {
  const world = await signedOut();
  const login = await world.login("--scope-profile full --debug");
  const create = await world.ok("webhooks create --url https://a.example --events '*' --debug");
  const token = world.tap.requests.at(-1).headers.authorization.slice(7);
  world.tap.on(/^GET/, { status: 400, json: { detail: `Bad header: Bearer ${token}` } });
  const echo = await world.run("webhooks list --debug");

  const trace = login.stderr + create.stderr + echo.stderr;
  expect(trace).toMatch(/> POST .*\/webhooks\n[\s\S]*authorization: \*{8}\n< 201/);
  for (const secret of [token, world.tap.seen(/poll/)[0].json().device_code, create.stdout]) {
    expect(secret.length).toBeGreaterThan(30);
    expect(trace).not.toContain(secret);
  }
});

test.each([{ json: {} }, { status: 204 }])("answers of unpublished shape may be %j", async (answer) => {
  const world = await signedIn();
  const { id } = await subscribe(world);
  world.tap.on(/^(PATCH|DELETE|POST)/, async ({ pass }) => (await pass()) && answer);
  expect((await world.ok(`webhooks update ${id} --disable --json`)).json).toEqual({
    id,
    is_active: false,
    state: "disabled",
  });
  await world.ok(`webhooks test ${id}`);
  await world.ok(`webhooks delete ${id} --yes`);
  await world.ok("logout");
});

test.each(["/api", "/dashboard", "/other"])("a base URL that ends in %s is pointed at", async (path) => {
  const world = await withToken();
  for (const answer of [
    undefined,
    { status: 404, body: "<html>" },
    { status: 404, json: { detail: "Not Found" } },
  ]) {
    world.tap.on(/./, answer);
    for (const command of ["vulns list", "vulns get 1", "webhooks get wh_1", "scans wait scan_1"]) {
      expect(await world.run(`${command} --base-url ${world.url}${path}`)).toMatchObject({
        code: 6,
        stderr: expect.stringContaining(`GET ${path}/api/v1/`),
        fix: expect.stringContaining("base URL"),
      });
    }
  }
});

test("a 404 of the API names what was asked for, and does not blame the base URL", async () => {
  const { stderr, fix } = await (await withToken()).run("webhooks get wh_typo");
  expect([stderr, fix]).toEqual([expect.stringContaining("/webhooks/wh_typo"), undefined]);
});

test.each([
  [402, 5, "out of credits"],
  [407, 1, "user name and password"],
  [505, 1, "HTTP/2"],
])("a %i without a body is exit %i, and says what it means", async (status, code, words) => {
  const world = await withToken();
  world.tap.on(/^POST/, { status });
  expect(await world.run("scans start --domain shop.acme.example")).toMatchObject({
    code,
    stderr: expect.stringContaining(words),
  });
});

test("PENTESTCTL_DEBUG traces requests, unless its value says no", async () => {
  const world = await withToken();
  const trace = async (PENTESTCTL_DEBUG) =>
    (await world.ok("webhooks list", { env: { PENTESTCTL_DEBUG } })).stderr;
  expect(await trace("1")).toMatch(/GET .*\/webhooks/);
  expect(await trace("false")).not.toContain("GET");
});
