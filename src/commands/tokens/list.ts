import { listTokens, TOKEN_TYPES, type Token } from "../../api/tokens.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { LIST_FLAGS, limitOf, showSome } from "../../cli/steps/listing.ts";
import { CliError, Exit } from "../../errors.ts";
import { parseDuration, timeOf } from "../../input/time.ts";
import { nameAndId } from "../../terminal/view.ts";
import { dateOf, firstOf, plural } from "../../terminal/words.ts";
import { tokens } from "./resource.ts";
import { successorAmong } from "./successor.ts";

export default defineCommand({
  summary: "List personal tokens and service keys",
  about:
    "A token is active, expiring (within 7 days), expired or revoked. A scheduled job can run --expiring as a check. " +
    "A token that has expired fails it too, until it is revoked.",
  operations: ["tokens.list"],
  input: {
    type: flag.choice("type", "Only tokens of this type", TOKEN_TYPES),
    expiring: flag.single(
      "duration",
      "Only tokens that have expired or expire within this long, such as 30d, and exit 3 if there are any",
      (typed, name) => parseDuration(typed, name, "d"),
      { isGate: true },
    ),
    ...LIST_FLAGS,
  },
  examples: ["pentestctl tokens list --type service", "pentestctl tokens list --expiring 30d"],

  async run(context, { type, expiring }) {
    const { api, command } = await connect(context);
    const all = (await listTokens(api, type)).map((token) => tokens.complete(api, token));
    if (expiring === undefined) return showSome(context, all, limitOf(context), tokens.listView(api));

    const now = context.clock.now();
    // An expiry that cannot be read may be any day.
    const endOf = ({ expires_at }: Token): number => timeOf(expires_at) ?? now;
    const due = all.filter(
      (token) => !token.revoked_at && token.expires_at && endOf(token) <= now + expiring,
    );
    const by = dateOf(now + expiring);
    due.sort((a, b) => endOf(a) - endOf(b));
    await showSome(context, due, limitOf(context), tokens.listView(api, `No token expires by ${by}.`));
    const [first] = due;
    if (!first) return;
    const verb = due.some((token) => token.state === "expired") ? "expired or will expire" : "will expire";
    const names = due.map(({ name, id }) => nameAndId(name, id));
    const message = `${plural(due.length, "token")} ${verb} by ${by}: ${firstOf(names, 5)}`;
    const fix = successorAmong(all, first, now)
      ? `${first.id} has a successor; once that does its job, run: ${command("tokens", "revoke", first.id)}`
      : command("tokens", "rotate", first.id);
    throw new CliError(Exit.checkFailed, "tokens_expiring", message, { fix });
  },
});
