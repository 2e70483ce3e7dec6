import type { PlainRecord } from "../../api/records.ts";
import type { Call } from "../../cli/resource/request.ts";
import { testUsers } from "../../domain/assets/resources/test-users.ts";
import { loginStays, loginsIn, templateOf } from "../../domain/schedules/resources.ts";
import { CliError, Exit, ignoringGone } from "../../errors.ts";
import { distinct } from "../../input/grouping.ts";
import { textsIn } from "../../input/json.ts";
import { without } from "../../input/sets.ts";
import { nameAndId } from "../../terminal/view.ts";
import { plural } from "../../terminal/words.ts";

/**
 * A schedule keeps its logins when its domains change, and would try them on the new ones. So the test users that
 * only a dropped domain has are taken off, and logins that belong to no domain are named, before a question.
 */
export async function settleLogins({ context, api, ids: [id = ""], values, subject }: Call): Promise<void> {
  const { ask, say, invocation } = context;
  const template = await templateOf(api, id);
  const [olds, news, userIds] = [
    textsIn(template.domain_ids),
    textsIn(values.domain_ids),
    textsIn(template.test_user_ids),
  ];
  const dropped = userIds.length > 0 ? without(olds, news) : [];
  const usersOf = (domain: string): Promise<PlainRecord[]> => testUsers.all(api, [domain]);
  // Any of the test users may have been those of a domain that is deleted.
  const ofOld = async (domain: string): Promise<PlainRecord[]> =>
    (await usersOf(domain).catch(ignoringGone)) ?? userIds.map((user) => ({ id: user }));
  const leaving = (await Promise.all(dropped.map(ofOld))).flat().filter((user) => userIds.includes(user.id));
  const ofNew = leaving.length > 0 ? (await Promise.all(news.map(usersOf))).flat() : [];
  const off = distinct(leaving).filter((user) => !ofNew.some((other) => other.id === user.id));
  const staying = without(news, olds).length > 0 ? loginsIn(template) : [];
  if (off.length + staying.length === 0) return;

  for (const user of off)
    say.line(`The test user ${nameAndId(user.label, user.id)} is of a domain that goes, so it is taken off.`);
  for (const name of staying) say.line(loginStays(name));
  if (off.length > 0)
    values.test_user_ids = without(
      userIds,
      off.map((user) => user.id),
    );
  ask.requireConsent(!!invocation.input.yes, "a change that concerns logins");
  await ask.consent(!!invocation.input.yes, `Change the domains of ${subject}?`);
}

/** The answer to a change has no test users, so only the template shows that they are off. */
export async function requireLoginsOff({ api, ids: [id = ""], values, command }: Call): Promise<void> {
  const kept = without(textsIn((await templateOf(api, id)).test_user_ids), textsIn(values.test_user_ids));
  if (kept.length === 0) return;
  const message = `the domains were changed, but the schedule still has ${plural(kept.length, "test user")} of the old ones`;
  throw new CliError(Exit.failure, "not_applied", message, { fix: command("schedules", "pause", id) });
}
