import { listTokens, TOKEN_TYPES, type Token } from "../../api/tokens.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { LIST_FLAGS, limitOf, showSome } from "../../cli/steps/listing.ts";
import { CliError, Exit } from "../../errors.ts";
import { parseDuration, timeOf } from "../../input/time.ts";
import { nameAndId } from "../../terminal/view.ts";
import { dateOf, firstOf, plural } from "../../terminal/words.ts";
import { tokens } from "./parts/resource.ts";

export default defineCommand({
  summary: "List personal tokens and service keys",
  about:
    "A token is active, expiring (within 7 days), expired or revoked. A scheduled job can run --expiring as a check. " +
    "A token that has expired already does not fail it, and is named in a warning until it is revoked.",
  effect: "read",
  scopes: ["tokens:write"],
  operations: ["GET /tokens"],
  input: {
    type: flag.choice("type", "Only tokens of this type", TOKEN_TYPES),
    expiring: flag.single(
      "duration",
      "Only tokens that expire within this long, such as 30d, and exit 3 if there are any",
      (typed, name) => parseDuration(typed, name, "d"),
    ),
    ...LIST_FLAGS,
  },
  examples: ["pentestctl tokens list --type service", "pentestctl tokens list --expiring 30d"],

  async run(context, { type, expiring, ...limits }) {
    const { api, command } = await connect(context);
    const all = (await listTokens(api, type)).map((token) => tokens.complete(api, token));
    if (expiring === undefined) return showSome(context, all, limitOf(limits), tokens.listView(api));

    const now = context.clock.now();
    const ending = all.filter(({ revoked_at, expires_at }) => !revoked_at && expires_at);
    // An expiry that cannot be read may be any day.
    const endOf = ({ expires_at }: Token): number => timeOf(expires_at) ?? now + 1;
    const due = ending.filter((token) => endOf(token) > now && endOf(token) <= now + expiring);
    const expired = ending.filter((token) => endOf(token) <= now);
    const by = dateOf(now + expiring);
    await showSome(
      context,
      due.sort((a, b) => endOf(a) - endOf(b)),
      limitOf(limits),
      tokens.listView(api, `No token expires by ${by}.`),
    );
    if (expired.length > 0) context.say.warn(`expired already: ${namesOf(expired)}`);
    const [first] = due;
    if (!first) return;
    const isRotated = all.some(
      ({ name, type: kind, revoked_at, created_at }) =>
        name === first.name &&
        kind === first.type &&
        !revoked_at &&
        String(created_at) > String(first.created_at),
    );
    throw new CliError(
      Exit.checkFailed,
      "tokens_expiring",
      `${plural(due.length, "token")} will expire by ${by}: ${namesOf(due)}`,
      {
        fix: isRotated
          ? `${first.id} has a successor; once that does its job, run: ${command("tokens", "revoke", first.id)}`
          : command("tokens", "rotate", first.id),
      },
    );
  },
});

const namesOf = (some: Token[]): string =>
  firstOf(
    some.map(({ name, id }) => nameAndId(name, id)),
    5,
  );
