import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { endpointOf, OPERATIONS } from "../src/api/operations.ts";

const SOURCE = join(import.meta.dirname, "../src");

/** From the top down, as in docs/architecture.md. */
const LAYERS = [
  ["start.ts", "wasm.ts", "main.ts", "tree.ts"],
  ["commands"],
  ["domain"],
  ["cli"],
  ["config", "secrets"],
  ["auth", "migrations"],
  ["api"],
  ["http"],
  ["terminal", "storage"],
  ["input"],
  ["errors.ts", "system.ts"],
];

const files = readdirSync(SOURCE, { recursive: true })
  .map((file) => file.replaceAll("\\", "/"))
  .filter((file) => file.endsWith(".ts") && !file.endsWith(".d.ts"));
const imports = files.flatMap((from) =>
  [
    ...readFileSync(join(SOURCE, from), "utf8").matchAll(
      /(?:^(?:import|export) (type )?[^;"]*?from |import\()"([^"]+)"/gm,
    ),
  ].map(([, type, to]) => ({
    from,
    to: to.startsWith(".") ? posix.join(posix.dirname(from), to) : to,
    isOurs: to.startsWith(".") && to.endsWith(".ts"),
    isType: !!type,
  })),
);
const layerOf = (file) => LAYERS.findIndex((layer) => layer.includes(file.split("/")[0]));
const inSandbox = (file) => file.startsWith("sandbox/");

test("imports point one way", () => {
  const client = imports.filter(({ from, to, isOurs }) => isOurs && !inSandbox(from) && !inSandbox(to));
  expect(client.length).toBeGreaterThan(100);
  expect(client.filter(({ from, to }) => layerOf(from) < 0 || layerOf(to) < layerOf(from))).toEqual([]);
});

test("each migration has one caller, and a test of its name", () => {
  const migrations = files.filter((file) => file.startsWith("migrations/"));
  expect(migrations.length).toBeGreaterThan(0);
  for (const file of migrations) {
    expect(
      imports.filter(({ to }) => to === file),
      file,
    ).toHaveLength(1);
    expect(existsSync(join(import.meta.dirname, file.replace(/ts$/, "test.ts"))), file).toBe(true);
  }
});

test("there is no features/ and no parts/", () => {
  const names = readdirSync(SOURCE, { recursive: true });
  expect(names.filter((name) => /\b(features|parts)\b/.test(name))).toEqual([]);
});

test("no area imports another", () => {
  const areaOf = (file) => /^commands\/([^/.]+)/.exec(file)?.[1];
  const within = imports.filter(({ from, to }) => areaOf(from) && areaOf(to));
  expect(within.length).toBeGreaterThan(100);
  expect(within.filter(({ from, to }) => areaOf(from) !== areaOf(to))).toEqual([]);
});

test("a file of rules imports nothing that prints", () => {
  const facesTheUser = (file) => /^domain\/.*\/(flags|views|steps|resources)(\/|\.ts)/.test(file);
  const isRules = (file) =>
    /^(domain|config|secrets|auth|migrations|api|http)\//.test(file) && !facesTheUser(file);
  // These three only turn values into text.
  const prints = (file) => facesTheUser(file) || /^(cli\/|terminal\/(?!(words|view|masking)\.ts))/.test(file);
  expect(imports.filter(({ from, to }) => isRules(from) && prints(to))).toEqual([]);
});

test("only the table spells a route, so http/ knows none", () => {
  const roots = new Set(OPERATIONS.map((operation) => endpointOf(operation).split("/")[1]).filter(Boolean));
  const route = new RegExp(`["'\`}]([A-Z]+ )?/(${[...roots].join("|")})[/?"'\`]`);
  const code = (file) => readFileSync(join(SOURCE, file), "utf8").replace(/^\s*(\/\/|\/?\*).*/gm, "");
  expect(files.filter((file) => !inSandbox(file) && route.test(code(file)))).toEqual(["api/routes.ts"]);
});

test("the sandbox shares only types and the signer with the client", () => {
  const crossing = imports.filter(
    ({ from, to, isOurs, isType }) => isOurs && !isType && inSandbox(from) !== inSandbox(to),
  );
  expect(crossing.map(({ to }) => to).sort()).toEqual(["domain/webhooks/signer.ts", "sandbox/server.ts"]);
});

test.each([
  ["commander", "cli/parser.ts"],
  ["undici", "http/link.ts"],
  ["keytar", "auth/keychain-helper.ts"],
])("only one file knows %s", (name, file) => {
  expect([...new Set(imports.filter(({ to }) => to.split("/")[0] === name).map(({ from }) => from))]).toEqual(
    [file],
  );
});

test("only `poll` waits in a loop, beside the retries of one request, a lock and a batching delay", () => {
  const sleeps = (file) => /\.sleep\(/.test(readFileSync(join(SOURCE, file), "utf8"));
  expect(files.filter((file) => !inSandbox(file) && sleeps(file)).sort()).toEqual([
    "domain/tickets/bulk.ts",
    "http/client.ts",
    "http/polling.ts",
    "storage/locks.ts",
    "storage/private-file.ts",
  ]);
});

test("one file pages through the delivery log", () => {
  const pages = (file) => /\b(listDeliveries|deliveryPage)\(/.test(readFileSync(join(SOURCE, file), "utf8"));
  expect(files.filter((file) => !inSandbox(file) && pages(file)).sort()).toEqual([
    "api/webhooks.ts",
    "commands/webhooks/log/reader.ts",
  ]);
});

test("no file is named for nothing in particular", () => {
  expect(
    readdirSync(SOURCE, { recursive: true }).filter((file) =>
      /\b(shared|utils?|common|helpers)\b/.test(file),
    ),
  ).toEqual([]);
});

test.each(["docs/architecture.md", "CONTRIBUTING.md"])("every path that %s names exists", (page) => {
  const root = join(SOURCE, "..");
  const paths = [...readFileSync(join(root, page), "utf8").matchAll(/`([\w.-]+\/[\w./-]*)`/g)].map(
    ([, path]) => path,
  );
  const isMadeUp = (path) => /AREA|^dist\//.test(path);
  const exists = (path) =>
    [root, SOURCE, join(SOURCE, "cli"), join(root, "test")].some((folder) => existsSync(join(folder, path)));
  expect(paths.length).toBeGreaterThan(10);
  expect(paths.filter((path) => !isMadeUp(path) && !exists(path))).toEqual([]);
});

test("every test that the workflow names exists, since vitest would pass over a wrong name", () => {
  const paths = readFileSync(join(SOURCE, "../.github/workflows/ci.yml"), "utf8").match(/\btest\/\S+/g);
  expect(paths.filter((path) => !existsSync(join(SOURCE, "..", path)))).toEqual([]);
});

test("docs/architecture.md fits on two screens", () => {
  const lines = readFileSync(join(SOURCE, "../docs/architecture.md"), "utf8").split("\n");
  expect(lines.flatMap((line) => line.match(/.{1,120}/g) ?? [""]).length).toBeLessThanOrEqual(80);
});

test("Node's modules are imported by name, which lets the build load them on first use", () => {
  const importsWhole = (file) =>
    /^import (?!type )[^{;]+ from "node:/m.test(readFileSync(join(SOURCE, file), "utf8"));
  expect(files.filter(importsWhole)).toEqual([]);
});
