import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { endpointOf, isReading } from "../../src/api/operations.ts";
import { GLOBAL_FLAGS, PAGE_FLAGS } from "../../src/cli/global-flags.ts";
import { flagName } from "../../src/cli/input.ts";
import { operationsOf } from "../../src/cli/needs.ts";
import { readWords } from "../../src/cli/words.ts";
import { shellWords } from "../../src/input/shell-words.ts";
import { TREE } from "../../src/tree.ts";
import { ALL_COMMANDS } from "../support/commands.ts";
import { refused } from "../support/refused.ts";
import { send } from "../support/servers.ts";
import { machine, signedOut, storeSignIns } from "../support/world.ts";

/** A script that was written against the release must not meet a new question. */
const RELEASED_WITHOUT_A_QUESTION = ["logout", "scans start"];

test.each(ALL_COMMANDS)("the declaration of `$path` agrees with itself", ({ path, command }) => {
  const { input, effect } = command;
  const flags = [input, GLOBAL_FLAGS, PAGE_FLAGS].flatMap(Object.entries);
  const names = flags.flatMap(([key, { short, alias }]) => [key, short ?? [], alias ?? []].flat());
  expect(names).toEqual([...new Set(names)]);
  const named = Object.values(input).flatMap(({ conflicts = [], needs = [], unless = [] }) => [
    ...conflicts,
    ...needs,
    ...unless,
  ]);
  expect(named.filter((key) => !(key in input))).toEqual([]);

  const writes = operationsOf(command, ALL_COMMANDS).some((operation) => !isReading(operation));
  // A report is read with a GET, and can use up the only free one.
  expect(writes || !!command.anyRoute || path === "scans report").toBe(
    effect !== "read" && effect !== "local",
  );
  const mustAsk = (effect === "destroy" || effect === "spend") && !RELEASED_WITHOUT_A_QUESTION.includes(path);
  // `mcp` has nobody to ask, so its flag is the consent. `triage` always has somebody.
  expect(!mustAsk || "yes" in input || "allowRetest" in input || path === "triage").toBe(true);
});

test("the sandbox serves every request that is declared", async () => {
  const { sandbox } = await signedOut();
  const headers = { authorization: `Bearer ${sandbox.tokens.admin.meta.secret}` };
  const missing = [];
  for (const operation of new Set(
    ALL_COMMANDS.flatMap(({ command }) => operationsOf(command, ALL_COMMANDS)),
  )) {
    // The storage is outside the API.
    if (operation === "uploads.put") continue;
    const [method, path] = endpointOf(operation)
      .replace(/\{\w+\}/g, "none")
      .split(" ");
    const { body } = await send(`${sandbox.url}/api/v1${path}`, { method, headers });
    if (body.includes("has no route")) missing.push(operation);
  }
  expect(missing).toEqual([]);
});

test("each command is in the file that its words name", () => {
  const folder = join(import.meta.dirname, "../../src/commands");
  const files = readdirSync(folder, { recursive: true })
    .map((file) => file.replaceAll("\\", "/"))
    .filter(
      (file) => file.endsWith(".ts") && /^export default/m.test(readFileSync(join(folder, file), "utf8")),
    )
    .map((file) => file.replace(/(\/index)?\.ts$/, "").replaceAll("/", " "));
  expect(files.filter((name) => !ALL_COMMANDS.some(({ path }) => `${path} `.startsWith(`${name} `)))).toEqual(
    [],
  );
});

/** The words of a command's last example, by key. */
async function exampleOf({ path, command }) {
  const line = command.examples.at(-1);
  const words = shellWords(line.slice(line.indexOf(`pentestctl ${path}`)).split(/ +(?:[<>|#]+) /)[0]);
  return (await readWords(words.slice(1), TREE)).typed;
}

const REQUIRED = ALL_COMMANDS.flatMap((one) =>
  Object.entries(one.command.input).flatMap(([key, { required }]) => (required ? { ...one, key } : [])),
);

test.each(REQUIRED)("`$path` marks $key as required, and a script without it gets exit 2", async (one) => {
  const { path, command, key } = one;
  const { input } = command;
  const world = await signedOut();
  storeSignIns(world);
  world.env.PENTESTCTL_WEBHOOK_SECRET = "whsec_test";
  const ways = [key, ...(input[key].unless ?? [])];
  // A later argument would take its place.
  const places = Object.keys(input).filter((name) => input[name].isArgument);
  const later = input[key].isArgument ? places.slice(places.indexOf(key)) : [];
  const dropped = [...ways, ...later, ...ways.flatMap((way) => input[way].needs ?? []), "secretFile"];
  const words = Object.entries(await exampleOf(one))
    .filter(([name]) => !dropped.includes(name) && name in input)
    .flatMap(([name, values]) =>
      values.flatMap((value) =>
        input[name].isArgument ? value : input[name].value ? [flagName(name), value] : flagName(name),
      ),
    );
  expect(await world.run([...path.split(" "), ...words])).toMatchObject(refused("missing"));
  expect((await world.ok(`${path} --help`)).stdout).toMatch(/\(required/);
});

test("`schema` describes every command, with a JSON Schema that a validator takes", async () => {
  const { json } = await machine().ok("schema");
  expect(json.map(({ name }) => name)).toEqual(ALL_COMMANDS.map(({ path }) => path));
  const ajv = new Ajv({ keywords: ["x-flag", "x-alias", "x-position", "x-variable"], strictTypes: false });
  const accepts = Object.fromEntries(json.map(({ name, input }) => [name, ajv.compile(input)]));
  const cases = [
    ["vulns list", { limit: 3, severity: ["high"] }, true],
    ["vulns list", { limit: 0 }, false],
    ["vulns list", { limit: 3, all: true }, false],
    ["vulns list", { severity: ["grave"] }, false],
    ["scans wait", { id: "s", "allow-partial": true }, false],
    ["scans wait", { id: "s", "allow-partial": true, "fail-on": "high" }, true],
    ["tickets push", { provider: "jira" }, false],
    ["tickets push", { provider: "jira", all: true }, true],
    ["tickets push", { ids: ["1"] }, true],
    ["tickets push", { ids: ["1"], collection: "1", "no-collection": true }, false],
  ];
  expect(cases.map(([name, input]) => [name, input, accepts[name](input)])).toEqual(cases);
});

test("`schema` takes a command or a group, and names one that does not exist", async () => {
  const here = machine();
  expect((await here.ok("schema scans cancel")).json).toEqual([
    {
      name: "scans cancel",
      summary: "Stop a scan",
      description: null,
      effect: "destroy",
      scopes: ["scans:write"],
      conditional_scopes: [],
      operations: ["POST /scans/{scanId}/cancel", "GET /scans/{scanId}", "GET /scans"],
      input: {
        type: "object",
        properties: {
          id: { type: "string", description: expect.any(String), "x-position": 0 },
          yes: { type: "boolean", description: expect.any(String), "x-flag": "--yes" },
        },
        required: ["id"],
        additionalProperties: false,
      },
      examples: [expect.stringContaining("pentestctl scans cancel")],
    },
  ]);
  expect((await here.ok("schema tickets --jq .[].name")).stdout).toBe(
    "tickets list\ntickets preview\ntickets push\ntickets sync\n",
  );
  expect((await here.ok("schema 'tickets push' --jq length")).stdout).toBe("1\n");
  expect(await here.run("schema scans cancle")).toMatchObject(refused("did you mean cancel?"));
  expect(await here.run("schema whoami doctor")).toMatchObject(refused("name one command"));
});
