import { groupBy, keptIn } from "../../../input/grouping.ts";
import { union, without } from "../../../input/sets.ts";
import { textOf } from "../../../terminal/view.ts";
import type { Value } from "../file.ts";
import type { Planner } from "../steps/planner.ts";
import { domainKind } from "./assets.ts";
import type { Step } from "./kind.ts";
import { testUserKind } from "./test-users.ts";

/** The test users of a schedule's domains. */
interface Users {
  /** Those that can sign in there once the file is applied: the domains' own, and those that others share. */
  all: Step[];
  /** Those of them with this id, label or full label. The domains' own hide the others. */
  named(typed: string): Step[];
  /** How a schedule names one: DOMAIN/LABEL, since two domains may each have an Admin, or else by its id. */
  itemOf(user: Step): string;
  /** The same for one that can sign in there now. */
  itemOfId(id: string): string | undefined;
}

/** By the list of domains, since each of a schedule's test users asks for the same one. */
const USERS = new WeakMap<string[], Promise<Users>>();
const SHARED = new WeakMap<Planner, Promise<Map<Step, Step[]>>>();

export function usersOn(planner: Planner, domains: Value | undefined): Promise<Users> {
  const names = Array.isArray(domains) ? domains : [];
  return keptIn(USERS, names, () => findUsers(planner, names));
}

/** For each domain, the test users whose entries share them with it. */
async function sharedByFile(planner: Planner): Promise<Map<Step, Step[]>> {
  const shared = new Map<Step, Step[]>();
  for (const user of await planner.stepsOf(
    [testUserKind],
    ({ entry }) => !!entry?.within.has(testUserKind),
  )) {
    for (const domain of user.refers.also_domains?.values() ?? [])
      keptIn(shared, domain, () => []).push(user);
  }
  return shared;
}

async function findUsers(planner: Planner, names: string[]): Promise<Users> {
  const { named } = await planner.directory(domainKind);
  const usersOf = async (domains: Step[]): Promise<Step[]> =>
    (await Promise.all(domains.map((domain) => planner.directory(testUserKind, domain)))).flatMap(
      ({ steps }) => steps,
    );
  const domains = union(names.flatMap(named));
  const own = await usersOf(domains);
  const rows = (await Promise.all(domains.map((domain) => planner.rows(testUserKind, domain)))).flat();
  const ids = new Set(rows.map(({ id }) => id));
  const homes = without(union(rows.flatMap(({ domain_id }) => named(textOf(domain_id)))), domains);
  const guests = (await usersOf(homes)).filter(({ record }) => record && ids.has(record.id));
  const byFile = await keptIn(SHARED, planner, () => sharedByFile(planner));
  const planned = domains.flatMap((domain) => byFile.get(domain) ?? []);
  const shared = union(
    guests.filter(({ wanted }) => !wanted.also_domains),
    planned,
  );

  const { spelling } = testUserKind;
  const fullLabel = ({ parent, name }: Step): string => spelling(`${parent?.name}/${name}`);
  const keys = [
    ({ record }: Step) => record && spelling(record.id),
    ({ name }: Step) => spelling(name),
    fullLabel,
  ];
  const indexes = [own, shared].flatMap((users) => keys.map((keyOf) => groupBy(users, keyOf)));
  const sameLabel = groupBy(union(own, guests, planned), fullLabel);
  const itemOf = (user: Step): string =>
    (sameLabel.get(fullLabel(user))?.length !== 1 && user.record?.id) || `${user.parent?.name}/${user.name}`;
  const items = new Map([...own, ...guests].map((user) => [user.record?.id, itemOf(user)]));
  return {
    all: union(own, shared),
    named: (typed) => indexes.map((index) => index.get(spelling(typed))).find(Boolean) ?? [],
    itemOf,
    itemOfId: (id) => items.get(id),
  };
}
