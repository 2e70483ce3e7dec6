import { usageError } from "../../../errors.ts";
import { isSurelyId } from "../../../input/id-shape.ts";
import { asRecord, textsIn } from "../../../input/json.ts";
import { didYouMean } from "../../../input/near-match.ts";
import { textOf } from "../../../terminal/view.ts";
import { splitBranch } from "../../assets/targets.ts";
import { asSet, type Value } from "../file.ts";
import { domainKind, repoKind } from "./assets.ts";
import { type Field, isNew } from "./kind.ts";
import { findStep, idsOf, nameFor, refer, references } from "./references.ts";
import { usersOn } from "./schedule-users.ts";
import { testUserKind } from "./test-users.ts";

// The keys of a schedule that name other records.

const withBranch = (name: string, branch: unknown): string => (branch ? `${name}@${textOf(branch)}` : name);

const branchesIn = (value: Value | undefined): string[] =>
  textsIn(value).filter((item) => item.includes("@"));

const REPOS: Field = {
  help: "The repositories to test, each as NAME or NAME@BRANCH",
  field: "repository_ids",
  type: "list",
  refers: repoKind,
  async of(record, _, planner) {
    const branches = asRecord(record.repository_branches);
    const item = async (id: string): Promise<string> =>
      withBranch(await nameFor(planner, repoKind, id), branches[id]);
    return asSet(await Promise.all(textsIn(record.repository_ids).map(item)));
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

const TEST_USERS: Field = {
  help: "The test users to sign in as, each as LABEL or DOMAIN/LABEL",
  field: "test_user_ids",
  type: "list",
  refers: testUserKind,
  async of(record, { old }, planner) {
    const ids = textsIn(record.test_user_ids);
    const users = ids.length > 0 ? await usersOn(planner, old.domains) : undefined;
    return asSet(ids.map((id) => users?.itemOfId(id) ?? id));
  },
  async resolve(typed, at) {
    const { step, planner } = at;
    const users = await usersOn(planner, step.wanted.domains ?? step.old.domains);
    const [user, ...others] = users.named(typed);
    if (user && others.length === 0) return refer(at, user, users.itemOf(user));
    if (user)
      throw usageError(
        `several test users are named ${typed}`,
        `write ${[user, ...others].map(users.itemOf).join(" or ")}`,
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
