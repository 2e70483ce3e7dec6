import { expect, test } from "vitest";
import { rewrite } from "../support/servers.ts";
import { withToken } from "../support/world.ts";

const ELSEWHERE = "git@gitlab.com:acme/storefront.git";

test.each([
  "scans start --repo NAME",
  "scans start --repo NAME@main",
  "scans start --repo https://bitbucket.org/acme/storefront",
  "scans start --repo https://codeberg.org/acme/storefront",
  "schedules create --repo NAME --cron '0 2 * * 1' --timezone UTC --yes",
  "chat start hello --repo NAME --yes",
  "reviews start --repo NAME --pr 42 --yes",
  "reviews list --repo NAME",
  "supply-chain scan --repo NAME --yes",
  "vulns check --repo NAME --fail-on high",
  "vulns list --repo NAME",
  "scans list --repository-id NAME",
  "assets update NAME --business-unit payments",
  "repos remove NAME --yes",
])("`%s` does not take a repository of another provider", async (line) => {
  const world = await withToken();
  const { code, stderr } = await world.run(line.replace("NAME", ELSEWHERE));
  expect([code, world.tap.seen(/^(?!GET )/)], stderr).toEqual([6, []]);
});

test("a remote tells apart two repositories of one name", async () => {
  const world = await withToken();
  const own = world.acme.repositories.find(({ full_name }) => full_name === "acme/storefront");
  const twin = { id: "repo_twin", full_name: own.full_name, provider: "gitlab" };
  world.tap.on(
    /^GET \/repositories/,
    rewrite(({ items }) => ({ items: [twin, ...items], meta: { total_items: items.length + 1 } })),
  );
  await world.ok("scans start --repo git@github.com:acme/storefront.git");
  expect(world.tap.seen(/^POST/)[0].json().repository_ids).toEqual([own.id]);
});

test.each([
  "scans start --repo NAME",
  "repos update NAME --reviews on",
  "assets update NAME --no-business-unit",
])("`%s` reads a name by the same rule", async (line) => {
  const world = await withToken();
  const own = world.acme.repositories.find(({ full_name }) => full_name === "acme/storefront");
  own.full_name = "acme.eu/web/storefront";
  await world.ok(line.replace("NAME", "https://github.com/ACME.eu/web/storefront.git"));

  const part = await world.run(line.replace("NAME", "web/storefront"));
  expect([part.code, part.stderr]).toEqual([
    6,
    expect.stringContaining("did you mean acme.eu/web/storefront?"),
  ]);
  const other = await world.run(line.replace("NAME", "https://me:hunter2@gitlab.com/acme.eu/web/storefront"));
  expect([other.code, other.stderr]).toEqual([
    6,
    expect.stringContaining("the one of that name is on github"),
  ]);
  expect(other.stderr).not.toContain("hunter2");
  expect(world.tap.seen(/^(?!GET )/)).toHaveLength(1);
});

test.each(["scans start --repo acme/storefront", "repos remove acme/storefront --yes"])(
  "`%s` does not choose between names that differ only in letter case",
  async (line) => {
    const world = await withToken();
    world.acme.repositories.find(({ full_name }) => full_name !== "acme/storefront").full_name =
      "Acme/Storefront";
    const { code, stderr } = await world.run(line);
    expect([code, world.tap.seen(/^(?!GET )/)]).toEqual([2, []]);
    expect(stderr).toContain("more than one repository");
  },
);
