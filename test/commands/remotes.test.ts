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
