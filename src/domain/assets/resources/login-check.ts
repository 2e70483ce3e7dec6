import { commandLine } from "../../../auth/printed-commands.ts";
import { type Command, defineCommand } from "../../../cli/command.ts";
import * as flag from "../../../cli/flags.ts";
import { prepare } from "../../../cli/resource/request.ts";
import type { Resource } from "../../../cli/resource/verbs.ts";
import { showAnswer } from "../../../cli/steps/answer.ts";
import { waitFor } from "../../../cli/steps/waiting.ts";
import { CliError, Exit, fixIfUnknown } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { readBefore } from "../../../http/read-back.ts";
import { Anything, unwrap } from "../../../http/response.ts";
import type { Row } from "../../../http/rows.ts";
import { textOf } from "../../../terminal/view.ts";
import { isLoginSuccess } from "../../scans/login.ts";

const UNDER_WAY = /^(pending|running|queued|starting|in_progress)$/;
const USUAL_WAIT_MS = 15 * 60_000;

const checkIn = (answer: unknown): Row => unwrap(unwrap(answer, "check"), "auth_check");

/** The command that has the platform sign in as one of these users. */
export function verifying(users: Resource<"testUsers" | "networkUsers">): Command {
  const operation = `${users.spec.routes}.verify` as const;
  return defineCommand({
    summary: "Check that a test user can sign in",
    about:
      "The platform really signs in, which takes a minute or two and needs a verified domain. Exits 3 unless the login " +
      "succeeds. A recent result is reused, so add --force after a change of password.",
    operations: [operation, `${users.spec.routes}.lastCheck`],
    input: {
      ...users.itemPath,
      force: flag.toggle("Check again, even if there is a recent result"),
      wait: flag.toggle("Wait for the result, which is the default"),
      noWait: flag.toggle("Start the check, and do not wait for its result", {
        conflicts: ["wait", "maxWait"],
      }),
      maxWait: flag.duration("Stop waiting after this long; 15m if left out"),
    },
    examples: [
      commandLine(undefined, ...users.words("verify", users.spec.within?.example), users.spec.example),
    ],

    async run(context, { force, noWait, maxWait = USUAL_WAIT_MS }) {
      const { say } = context;
      const { api, request, subject, ids, announce, command } = await prepare(context, {
        operation,
        path: users.itemPath,
      });
      const [parent = "", user = ""] = ids;
      // Without --force, the platform answers with the check that is under way.
      const resume = command(...users.words("verify", parent), user);
      announce();
      const start = { ...request, query: force ? { force: 1 } : undefined };
      const read = async (reader: Api): Promise<Row> => checkIn(await reader.get(request, Anything));
      const before = force ? await readBefore(api, read) : undefined;
      const begun = checkIn(await api.json(start, Anything).catch(fixIfUnknown(resume)));

      // The result of an earlier check may be read until the new one has begun.
      const isOurs = ({ id }: Row): boolean => !id || (begun.id ? id === begun.id : id !== before?.id);
      const hasEnded = (check: Row): boolean =>
        !!check.status && !UNDER_WAY.test(textOf(check.status)) && isOurs(check);
      const stateOf = (check: Row): string => (isOurs(check) && textOf(check.status)) || "pending";
      const check =
        noWait || (begun.id && hasEnded(begun))
          ? begun
          : await waitFor(context, api, {
              subject: `the login check of ${subject}`,
              read,
              hasEnded,
              stateOf,
              maxWait,
              resume,
              slowestMs: 5000,
            });

      const hasFailed = !!check.failure_code || (hasEnded(check) && !isLoginSuccess(check.status));
      if (!hasFailed)
        say.done(hasEnded(check) ? `Signed in as ${subject}` : `Started the login check of ${subject}`);
      await showAnswer(context, check, { title: `Login check of ${subject}` });
      if (!hasFailed) return;
      throw new CliError(
        Exit.checkFailed,
        "login_failed",
        `${subject} could not sign in (${textOf(check.failure_code ?? check.status)})`,
        {
          fix: `correct the test user, and then run: ${resume} --force`,
        },
      );
    },
  });
}
