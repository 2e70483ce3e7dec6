import type { Call } from "../../../cli/resource/request.ts";
import { CliError, Exit, ignoring } from "../../../errors.ts";
import { asRecord } from "../../../input/json.ts";
import { nameAndId, textOf } from "../../../terminal/view.ts";
import { plural } from "../../../terminal/words.ts";
import { testUsers } from "../../test-users/parts/resource.ts";
import { templateOf } from "./resource.ts";

const listOf = (value: unknown): unknown[] => [value ?? []].flat();

/**
 * A schedule keeps its logins when its domains change, and would try them on the new ones. So the test users that
 * only a dropped domain has are taken off, and logins that belong to no domain are named, before a question.
 */
export async function settleLogins({ context, api, ids: [id = ""], values, subject }: Call): Promise<void> {
  const { ask, say, invocation } = context;
  const template = await templateOf(api, id);
  const [olds, news] = [template, values].map(({ domain_ids }) => listOf(domain_ids).map(String)) as [
    string[],
    string[],
  ];
  const usersOf = async (domains: string[]) =>
    (
      await Promise.all(domains.map((domain) => testUsers.all(api, [domain]).catch(ignoring(Exit.notFound))))
    ).flatMap((users) => users ?? []);

  const userIds = listOf(template.test_user_ids);
  const dropped = olds.filter((domain) => !news.includes(domain));
  const [ofDropped, ofNew] =
    userIds.length > 0 && dropped.length > 0
      ? await Promise.all([usersOf(dropped), usersOf(news)])
      : [[], []];
  const leaving = ofDropped.filter(
    (user) => userIds.includes(user.id) && !ofNew.some((other) => other.id === user.id),
  );
  const staying = news.some((domain) => !olds.includes(domain))
    ? [...listOf(template.credentials), ...listOf(template.headers)]
    : [];
  if (leaving.length + staying.length === 0) return;

  for (const user of leaving)
    say.line(`The test user ${nameAndId(user.label, user.id)} is of a domain that goes, so it is taken off.`);
  for (const { username, name } of staying.map(asRecord))
    say.line(`The login or header ${textOf(username ?? name)} stays, and will be sent to the new domains.`);
  if (leaving.length > 0)
    values.test_user_ids = userIds.filter((kept) => !leaving.some((user) => user.id === kept));
  ask.requireConsent(!!invocation.input.yes, "a change that concerns logins");
  await ask.consent(!!invocation.input.yes, `Change the domains of ${subject}?`);
}

/** The answer to a change has no test users, so only the template shows that they are off. */
export async function requireLoginsOff({ api, ids: [id = ""], values, command }: Call): Promise<void> {
  const kept = listOf((await templateOf(api, id)).test_user_ids).filter(
    (user) => !listOf(values.test_user_ids).includes(user),
  );
  if (kept.length === 0) return;
  const message = `the domains were changed, but the schedule still has ${plural(kept.length, "test user")} of the old ones`;
  throw new CliError(Exit.failure, "not_applied", message, { fix: command("schedules", "pause", id) });
}
