import * as flag from "../../cli/flags.ts";
import type { Members } from "../../cli/group.ts";
import { ID_COLUMN } from "../../cli/resource/columns.ts";
import { downloading } from "../../cli/resource/downloads.ts";
import { either } from "../../cli/resource/either.ts";
import { listing, showing } from "../../cli/resource/reads.ts";
import type { Call, RequestSpec } from "../../cli/resource/request.ts";
import { writing } from "../../cli/resource/writes.ts";
import { omit } from "../../cli/steps/answer.ts";
import { completeSecondFactor, NEW_USER_FIELDS, USER_FIELDS } from "../../domain/assets/flags/test-users.ts";
import { verifying } from "../../domain/assets/resources/login-check.ts";
import { testUsers } from "../../domain/assets/resources/test-users.ts";
import type { Row } from "../../http/rows.ts";
import { isRecord } from "../../input/json.ts";
import { textOf } from "../../terminal/view.ts";

/** The checks come beside the users: by each user's id, or as a list. */
function withCheck(user: Row, _: Call, { auth_checks: checks }: Row): Row {
  const check = Array.isArray(checks)
    ? checks.filter(isRecord).find(({ test_user_id }) => test_user_id === user.id)
    : isRecord(checks) && checks[String(user.id)];
  return { ...user, auth_check: check || null };
}

const INBOX = {
  summary: "Show the mail of a test user, with the codes found in it",
  notReadOnly: "prints codes for signing in",
} satisfies Partial<RequestSpec>;

async function showAndAdvise(call: Call, answer: Row, ...more: string[]): Promise<void> {
  await testUsers.showChanged(call, omit(answer, ["password", "totp_secret"]));
  const [domain = "", id = textOf(answer.id ?? call.values.label)] = call.ids;
  const verify = call.command(...testUsers.words("verify", domain), id, ...more);
  call.context.say.line(`To check its login: ${verify}`);
}

export default {
  list: testUsers.list({
    summary: "List a domain's test users, and how their last login went",
    complete: withCheck,
  }),

  add: testUsers.create({
    about:
      "A test user is a login for the target, which a scan uses with `scans start --test-user`. The platform never shows its secrets again.",
    fields: NEW_USER_FIELDS,
    once: true,
    before: completeSecondFactor,
    show: showAndAdvise,
    examples: [
      "pentestctl test-users add Admin --domain shop.acme.example --username admin@acme.example --secret-file password.txt",
    ],
  }),

  update: testUsers.update({
    fields: USER_FIELDS,
    before: completeSecondFactor,
    show: (call, answer) => showAndAdvise(call, answer, "--force"),
    examples: [
      "pentestctl test-users update Shopper --domain shop.acme.example --secret-file password.txt",
      "pentestctl test-users update Shopper --domain shop.acme.example --context 'Has an open order'",
    ],
  }),

  verify: verifying(testUsers),

  remove: testUsers.delete({
    verb: "remove",
    about: "A test user that belongs to another domain is only taken off this one.",
    done: ({ subject }, { detached }) =>
      detached ? `Took ${subject} off this domain; its own still has it` : `Removed ${subject}`,
  }),

  inbox: either(
    listing({
      ...INBOX,
      operation: "inbox.list",
      path: testUsers.itemPath,
      empty: "The inbox is empty.",
      columns: [
        ID_COLUMN,
        ["Code", "detected_code", "id"],
        ["Subject", "subject"],
        ["Received", "timestamp", "time"],
        ["From", "from"],
        ["Preview", "preview"],
      ],
      examples: ["pentestctl test-users inbox 'Mail shopper' --domain shop.acme.example"],
    }),
    showing({
      ...INBOX,
      operation: "inbox.get",
      path: { ...testUsers.itemPath, message: flag.id("id", "Show this message in full, by id") },
      title: "Message",
      examples: ["pentestctl test-users inbox 'Mail shopper' --domain shop.acme.example --message msg_1"],
    }),
  ),

  "new-inbox": writing({
    summary: "Create an inbox for the sign-in codes that a test user gets by e-mail",
    about: "Give its address to the site, and to `test-users add --mfa-email`.",
    operation: "testUsers.provisionInbox",
    path: testUsers.listPath,
    fields: { label: flag.text("label", "What to call the inbox", { alias: "name" }) },
    checkWith: () => "run it again; an inbox that no test user has does no harm",
    done: ({ subject }) => `Made an inbox for ${subject}`,
    examples: ["pentestctl test-users new-inbox --domain shop.acme.example"],
  }),

  evidence: downloading({
    summary: "Download the screenshot, recording or response of a login check",
    operation: "testUsers.evidence",
    path: {
      ...testUsers.listPath,
      check: flag.required(
        flag.argument(flag.id("check", "The check, by the id that `test-users verify` shows")),
      ),
      attempt: flag.withDefault(flag.integer("Which of the check's attempts, counted from 0", 0, 1000), 0),
      as: flag.withDefault(
        flag.choice("kind", "What to download", ["screenshot", "recording", "response"]),
        "screenshot",
      ),
    },
    kind: (as) => (as === "response" ? "file" : "binary"),
    examples: ["pentestctl test-users evidence check_1 --domain shop.acme.example --output login.png"],
  }),
} satisfies Members;
