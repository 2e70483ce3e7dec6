import { expect, test } from "vitest";
import { longNames } from "../../src/cli/input.ts";
import { ALL_COMMANDS } from "../support/commands.ts";
import { refused } from "../support/refused.ts";
import { recorder } from "../support/servers.ts";
import { machine, subscribe, withToken } from "../support/world.ts";

/** The common name of each thing, and the odd names that a command may have only beside it. */
const VOCABULARY = {
  "--from": "--since --after --start",
  "--to": "--before --end",
  "--domain": "--domain-id --domains",
  "--repo": "--repository-id --repository --repos",
  "--actor": "--actor-id",
  "--scan": "--scan-id",
  "--severity": "--severities",
  "--status": "--state --statuses",
  "--type": "--kind --kinds --types",
  "--events": "--event",
  "--search": "--query --filter --grep",
  "--limit": "--count --max",
  "--all": "--paginate",
  "--name": "--label --title",
  "--context": "--notes --description",
  "--enabled": "--active",
  "--disable": "--inactive",
  "--no-business-unit": "--org-wide",
  "--output": "--out --output-file --dest",
  "--max-wait": "--wait-timeout --deadline",
  "--yes": "--confirm --assume-yes",
};

const FLAGS = ALL_COMMANDS.flatMap(({ path, command }) =>
  Object.entries(command.input).map(([key, flag]) => ({ path, flag, names: longNames(key, flag) })),
);

test.each(Object.entries(VOCABULARY))("every command calls it %s", (common, odd) => {
  const having = (names) =>
    FLAGS.filter((one) => one.names.some((name) => names.includes(name))).map(({ path }) => path);
  // A report's --title heads a document, and names no record.
  const others = common === "--name" ? ["vulns report"] : [];
  expect(having(odd.split(" ")).filter((path) => !having([common]).includes(path))).toEqual(others);
});

test("an alias is a common name, and a flag that ends a time range is the only plain --to", () => {
  const aliases = new Set(FLAGS.flatMap(({ names }) => names.slice(0, -1)));
  expect([...aliases].filter((name) => !(name in VOCABULARY))).toEqual(["--forward-to"]);
  expect(FLAGS.filter(({ names, flag }) => names[0] === "--to" && flag.value !== "time")).toEqual([]);
});

test("a flag has the same short form in every command", () => {
  const SHORT = { "--limit": "-L", "--yes": "-y", "--follow": "-f" };
  expect(FLAGS.filter(({ names: [name], flag }) => name in SHORT && flag.short !== SHORT[name])).toEqual([]);
});

test.each([
  ["scans list", "--domain", "--domain-id", "shop.acme.example"],
  ["scans list", "--repo", "--repository-id", "acme/storefront"],
  ["webhooks list", "--status", "--state", "disabled"],

  ["webhooks deliveries WEBHOOK", "--events", "--event", "scan.failed"],
  ["domains list", "--status", "--state", "unverified"],
  ["discovery assets", "--type", "--kind", "ip"],
  ["search shop", "--type", "--kinds", "scans"],
  ["audit list", "--actor", "--actor-id", "nobody"],
  ["api domains", "--all", "--paginate", ""],
])("`%s %s` does what %s does", async (line, common, released, value) => {
  const world = await withToken();
  const { id } = await subscribe(world, (await recorder()).url);
  await world.ok(`webhooks test ${id} --wait`);
  const outcome = async (flag) => {
    world.tap.requests.length = 0;
    const { stdout } = await world.ok(`${line.replace("WEBHOOK", id)} ${flag} --json`);
    return [stdout, world.tap.requests.map((request) => request.line)];
  };
  const expected = await outcome(`${released} ${value}`);
  expect(await outcome(`${common} ${value}`)).toEqual(expected);
  if (value) expect(await outcome(`${common}=${value}`)).toEqual(expected);
  expect(await outcome("")).not.toEqual(expected);
});

test.each([
  ["webhooks update WEBHOOK --no-business-unit", { business_unit: null }],
  ["webhooks create --url https://hooks.example.com/a --events '*' --disable", { is_active: false }],
  ["test-users update Shopper --domain shop.acme.example --name A --context B", { label: "A", notes: "B" }],
  ["knowledge update 'Staging notes' --name Notes", { title: "Notes" }],
  ["knowledge policies set a b --enabled off", { is_active: false }],
  [
    "integrations settings slack --severity high --severities low --severity critical",
    { slack_notify_severities: ["high", "low", "critical"] },
  ],
])("`%s` sends the field of the released flag", async (line, body) => {
  const world = await withToken();
  await world.ok(line.replace("WEBHOOK", (await subscribe(world, "https://hooks.example.com/b")).id));
  expect(
    world.tap
      .seen(/^(POST|PATCH) /)
      .at(-1)
      .json(),
  ).toMatchObject(body);
});

test("either name meets a requirement, and both may give the same value", async () => {
  const { url, got } = await recorder();
  const env = { PENTESTCTL_WEBHOOK_SECRET: "whsec_test" };
  for (const flags of [`--forward-to ${url}`, `--to ${url}`, `--to ${url} --forward-to ${url}`]) {
    await machine().ok(`webhooks trigger scan.completed ${flags}`, { env });
  }
  expect(got).toHaveLength(3);
});

test.each([
  ["webhooks deliveries x --from 1d --since 2d", "--from/--since takes one value"],
  ["webhooks deliveries x --events scan.failed,scan.completed", "takes one event here"],
  ["webhooks deliveries x --from", "--from/--since needs a value"],
  ["webhooks deliveries x --from --json", "--from needs a value"],
  ["webhooks resend x d --from 1d", "--from/--since needs --failed"],
  ["webhooks update x --no-business-unit --business-unit a", "and --no-business-unit/--org-wide do not go"],
  ["api domains --output x --all", "--all/--paginate and --output do not go together"],
  ["webhooks create --disable=no", "--disable takes no value"],
  ["webhooks list --statsu active", "did you mean --status?"],
  ["knowledge add --name a", "unknown option '--name'"],
  ["scans list --since 1d", "did you mean --from?"],
  ["vulns list --type dependency", "did you mean --finding-type?"],
])("`%s` is refused", async (line, message) => {
  expect(await machine().run(line)).toMatchObject(refused(message));
});

test("help leads with the common name, and `schema` keeps the released one", async () => {
  const here = machine();
  expect((await here.ok("webhooks resend --help")).stdout).toContain("\n  --from, --since <time> ");
  const [{ input }] = (await here.ok("schema webhooks resend")).json;
  expect(input.properties.since).toMatchObject({ "x-flag": "--since", "x-alias": "--from" });
  expect(input.properties).not.toHaveProperty("from");
});
