import * as flag from "../../cli/flags.ts";
import type { Members } from "../../cli/group.ts";
import { type FieldFlag, INPUT_FILE, sentAs } from "../../cli/resource/fields.ts";
import { showing } from "../../cli/resource/reads.ts";
import type { Call } from "../../cli/resource/request.ts";
import { recordsFlag } from "../../cli/steps/choosing.ts";
import { scans } from "../../domain/scans/flags/catalog.ts";
import { chats } from "./resource.ts";

const scanIds = (help: string): FieldFlag<string[]> => sentAs("scan_ids", recordsFlag(scans, help));
const checkWith = ({ ids }: Call): string[] => ["chat", "credentials", "list", ...ids];

export default {
  list: showing({
    path: chats.itemPath,
    summary: "Show the logins that the agent has, and those it could be given",
    operation: "chatCredentials.get",
    fields: { scan: scanIds("Also list the logins of this scan") },
    title: ({ subject }) => `Logins of ${subject}`,
    examples: ["pentestctl chat credentials list chat_1"],
  }),

  add: chats.action({
    summary: "Give a chat's agent logins for the target",
    operation: "chatCredentials.create",
    fields: {
      scan: flag.requiredUnless(
        ["testUser", "secretFile"],
        scanIds("Give the agent the logins of this scan"),
      ),
      testUser: sentAs(
        "test_user_ids",
        flag.list("id", "Give the agent this test user, by id; repeat for more"),
      ),
      secretFile: {
        ...INPUT_FILE,
        help: "A JSON file with more logins, in a `credentials` field; - is stdin",
      },
    },
    checkWith,
    done: ({ subject }) => `Gave the logins to ${subject}`,
    examples: ["pentestctl chat credentials add chat_1 --scan scan_c104e751"],
  }),

  clear: chats.action({
    summary: "Remove all logins from a chat's agent",
    effect: "destroy",
    operation: "chatCredentials.delete",
    question: ({ subject }) => `Take all logins away from ${subject}?`,
    checkWith,
    done: ({ subject }) => `Took all logins away from ${subject}`,
    examples: ["pentestctl chat credentials clear chat_1 --yes"],
  }),
} satisfies Members;
