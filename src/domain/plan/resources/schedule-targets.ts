import { usageError } from "../../../errors.ts";
import { groupBy, keptIn } from "../../../input/grouping.ts";
import { isSurelyId } from "../../../input/id-shape.ts";
import { asRecord } from "../../../input/json.ts";
import { didYouMean } from "../../../input/near-match.ts";
import { union, without } from "../../../input/sets.ts";
import { textOf } from "../../../terminal/view.ts";
import { splitBranch } from "../../assets/targets.ts";
import { asSet, itemsOf, type Value } from "../file.ts";
import type { Planner } from "../steps/planner.ts";
import { domainKind, repoKind } from "./assets.ts";
import { type Field, isNew, type Step } from "./kind.ts";
import { findStep, idsIn, idsOf, nameFor, refer, references } from "./references.ts";
import { testUserKind } from "./test-users.ts";

// The keys of a schedule that name other records.

const withBranch = (name: string, branch: unknown): string => (branch ? `${name}@${textOf(branch)}` : name);

const branchesIn = (value: Value | undefined): string[] =>
  itemsOf(value).filter((item) => item.includes("@"));

const REPOS: Field = {
  help: "The repositories to test, each as NAME or NAME@BRANCH",
  field: "repository_ids",
  type: "list",
  refers: repoKind,
  async of(record, _, planner) {
    const branches = asRecord(record.repository_branches);
    const item = async (id: string): Promise<string> =>
      withBranch(await nameFor(planner, repoKind, id), branches[id]);
    return asSet(await Promise.all(idsIn(record, "repository_ids").map(item)));
  },
  async resolve(typed, at) {
    const [name, branch] = splitBranch(typed, at.key);
    const repo = await findStep(at.planner, repoKind, name);
    const item = withBranch(await nameFor(at.planner, repoKind, name), branch);
    if ([...(at.step.refers.repos ?? [])].some(([other, step]) => step === repo && other !== item))
      throw usageError(`${repo.name} is named twice, with different branches`);
    return refer(at, repo, item);
  },
  send(value, step) {
    const branches = branchesIn(value).map((item) => [
      idsOf(step, "repos", item)[0],
      splitBranch(item, "repos")[1],
    ]);
    return {
      repository_ids: idsOf(step, "repos", value),
      repository_branches: branches.length > 0 ? Object.fromEntries(branches) : undefined,
    };
  },
  // Branches go by the repository's id, and cannot be changed.
  isFixed: ({ old, wanted, refers }) =>
    String(branchesIn(old.repos)) !== String(branchesIn(wanted.repos)) ||
    [...(refers.repos ?? [])].some(([item, repo]) => item.includes("@") && isNew(repo)),
};

/** Two domains may each have an Admin. */
export const fullLabel = ({ parent, name }: Step): string => `${parent?.name}/${name}`;

interface Users {
  all: Step[];
  /** Those with this id, label or full label. The domains' own hide those that another shares with them. */
  named(typed: string): Step[];
}

/** By the list of domains, since each of a schedule's test users asks for the same one. */
const USERS = new WeakMap<string[], Promise<Users>>();

/** The test users that can sign in to any of these domains. */
export function usersOn(planner: Planner, domains: Value | undefined): Promise<Users> {
  return keptIn(USERS, Array.isArray(domains) ? domains : itemsOf(domains), () =>
    findUsers(planner, itemsOf(domains)),
  );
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
  const shared = (await usersOf(homes)).filter(({ record }) => record && ids.has(record.id));
  const { spelling } = testUserKind;
  const indexes = [own, shared].flatMap((users) =>
    [({ id }: Step) => id, ({ name }: Step) => name, fullLabel].map((keyOf) =>
      groupBy(users, (user) => spelling(keyOf(user) ?? "")),
    ),
  );
  return {
    all: [...own, ...shared],
    named: (typed) => indexes.map((index) => index.get(spelling(typed))).find(Boolean) ?? [],
  };
}

const TEST_USERS: Field = {
  help: "The test users to sign in as, each as LABEL or DOMAIN/LABEL",
  field: "test_user_ids",
  type: "list",
  refers: testUserKind,
  async of(record, { old }, planner) {
    const ids = idsIn(record, "test_user_ids");
    const users = ids.length > 0 ? (await usersOn(planner, old.domains)).all : [];
    const labels = new Map(users.map((user) => [user.record?.id, fullLabel(user)]));
    return asSet(ids.map((id) => labels.get(id) ?? id));
  },
  async resolve(typed, at) {
    const { step, planner } = at;
    const users = await usersOn(planner, step.wanted.domains ?? step.old.domains);
    // This same run may share it with the schedule's domain.
    const isElsewhere = users.named(typed).length === 0 && typed.includes("/");
    const [user, ...others] = (isElsewhere ? await usersOn(planner, typed.split("/")[0]) : users).named(
      typed,
    );
    if (user && others.length === 0) return refer(at, user, fullLabel(user));
    if (user)
      throw usageError(
        `several test users are named ${typed}`,
        `write ${[user, ...others].map(fullLabel).join(" or ")}`,
      );
    // A connector's test user is in no list of ours.
    if (isSurelyId(typed)) return typed;
    const labels = users.all.map(({ name }) => name);
    throw usageError(`no domain of this schedule has the test user ${typed}${didYouMean(typed, labels)}`);
  },
  send: (value, step) => ({ test_user_ids: idsOf(step, "test_users", value) }),
};

export const TARGETS = {
  domains: references(domainKind, "domains", "domain_ids", "The domains to test"),
  repos: REPOS,
  test_users: TEST_USERS,
};
