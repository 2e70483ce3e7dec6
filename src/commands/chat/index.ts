import * as flag from "../../cli/flags.ts";
import { group, type Members } from "../../cli/group.ts";
import { downloading } from "../../cli/resource/downloads.ts";
import { either } from "../../cli/resource/either.ts";
import { sentAs } from "../../cli/resource/fields.ts";
import { listing, showing } from "../../cli/resource/reads.ts";
import { resource } from "../../cli/resource/verbs.ts";
import { resolveTargets } from "../../domain/assets/targets.ts";
import { ASSET_FLAGS } from "../../domain/scans/flags/options.ts";
import { textOf } from "../../terminal/view.ts";
import { attachFiles } from "./attachments.ts";
import { CHAT_DOMAINS, chats, SENDS_ONCE } from "./resource.ts";

const MESSAGE = flag.asked(flag.argument(flag.text("message", "What to tell the agent")));

const REPOS = sentAs(
  "repos",
  { ...ASSET_FLAGS.repo, operations: ["repositories.list"] },
  async (typed, _, api) => {
    const { repository_ids: ids = [], repository_branches: branches } = await resolveTargets(api, [], typed);
    return ids.map((repoId) => ({ repoId, branch: branches?.[repoId] }));
  },
);

const findings = resource({
  noun: "finding",
  group: "chat",
  listVerb: "findings",
  routes: "chatFindings",
  within: { key: "chat", flag: chats.argument, example: "chat_1" },
  name: "title",
  example: "chatvuln_1",
  columns: [
    ["Severity", "severity", "state"],
    ["Title", "title"],
    ["Filed", "filed_at", "time"],
  ],
});

export default {
  list: chats.list(),

  start: chats.create({
    summary: "Start a chat with an agent, which spends credits",
    about:
      "The reply does not come back here. Read it with `chat messages`, once `chat get` no longer says running.",
    effect: "spend",
    fields: {
      message: MESSAGE,
      domain: CHAT_DOMAINS,
      repo: REPOS,
      file: sentAs("files", flag.files("A file to attach; repeat for more")),
    },
    ...SENDS_ONCE,
    before: attachFiles,
    question: ({ values: { files } }) =>
      `Start a chat${files ? `, and upload ${textOf(files)}` : ""}? Each step of the agent spends a part of a credit.`,
    proof: undefined,
    done: (_, { id }) => `Started the chat ${textOf(id)}`.trim(),
    examples: ["pentestctl chat start 'Is the password reset safe?' --domain shop.acme.example --yes"],
  }),

  send: chats.action({
    summary: "Send a message to a chat, which spends credits",
    effect: "spend",
    operation: "chats.message",
    fields: {
      message: { ...MESSAGE, unless: ["interrupt", "stop"] },
      interrupt: sentAs(
        "cancel_current",
        flag.toggle("Interrupt the agent's current step before it gets the message"),
      ),
      stop: sentAs("stop_agent", flag.toggle("Stop the agent")),
      agent: sentAs("agent_id", flag.id("id", "Send to this agent, by id, and not to the main one")),
      repo: REPOS,
    },
    ...SENDS_ONCE,
    question: ({ subject }) => `Send this to ${subject}? Each step of the agent spends a part of a credit.`,
    checkWith: ({ ids }) => ["chat", "messages", ...ids],
    done: ({ subject }) => `Sent it to ${subject}`,
    examples: ["pentestctl chat send chat_1 'Try the admin site too' --yes"],
  }),

  get: chats.get(),

  messages: showing({
    path: chats.itemPath,
    summary: "Show the latest messages of a chat",
    operation: "chats.messages",
    fields: { limit: flag.integer("Show at most this many messages", 1, 1e4, { short: "-L" }) },
    title: ({ subject }) => `Messages of ${subject}`,
    examples: ["pentestctl chat messages chat_1"],
  }),

  findings: findings.list({
    summary: "List what a chat has found",
    about: "A chat's findings are not in `vulns list` until you add them with `chat file-finding`.",
  }),
  finding: findings.get({ verb: "finding", summary: "Show one finding of a chat" }),

  "file-finding": findings.action({
    summary: "Add a chat's finding to the workspace's findings",
    operation: "chatFindings.file",
    checkWith: () => "run it again; a finding is filed only once",
    done: ({ subject }, { duplicate_of: original }) =>
      original ? `Nothing was filed, since ${subject} repeats ${textOf(original)}` : `Filed ${subject}`,
    examples: ["pentestctl chat file-finding chat_1 chatvuln_1"],
  }),

  files: listing({
    path: chats.itemPath,
    summary: "List the files that a chat's agent has",
    about: "The chat's machine must be running; `chat wake` starts it.",
    operation: "chatFiles.list",
    empty: "No files.",
    columns: [
      ["Path", "path", "id"],
      ["Size", "size"],
    ],
    examples: ["pentestctl chat files chat_1"],
  }),

  download: either(
    downloading({
      path: chats.itemPath,
      summary: "Download a chat's files as a ZIP file, or one of them",
      operation: "chatFiles.archive",
      kind: "zip",
      examples: ["pentestctl chat download chat_1 --output files.zip"],
    }),
    downloading({
      path: chats.itemPath,
      summary: "Download one file of a chat",
      operation: "chatFiles.download",
      fields: { path: flag.text("path", "Only this file, as `chat files` names it") },
      kind: "file",
      examples: ["pentestctl chat download chat_1 --path notes.md"],
    }),
  ),

  domains: chats.action({
    summary: "Replace the domains that a chat's agent may test",
    operation: "chats.setDomains",
    fields: {
      domain: flag.requiredUnless(["default"], CHAT_DOMAINS),
      default: sentAs(
        "domain_ids",
        flag.toggle("Go back to the workspace's default domains; this does not mean no domains", {
          conflicts: ["domain"],
        }),
        () => [],
      ),
    },
    // With an empty list, the answer may have the default's domains.
    readsBack: ({ values }) => (textOf(values.domain_ids) ? values : {}),
    checkWith: () => "run it again, which does no harm",
    done: ({ subject }) => `Replaced the domains of ${subject}`,
    examples: ["pentestctl chat domains chat_1 --domain shop.acme.example"],
  }),

  credentials: group("Show and change the logins that a chat's agent has", () => import("./credentials.ts")),

  share: chats.action({
    summary: "Create a public link to a chat",
    about: "Anyone who has the link can read the chat, and the API cannot revoke it.",
    operation: "chats.share",
    question: ({ subject }) => `Let anyone with the link read ${subject}, for good?`,
    checkWith: () => "look at the chat in the dashboard",
    done: ({ subject }) => `Shared ${subject}`,
    examples: ["pentestctl chat share chat_1 --yes"],
  }),

  wake: chats.action({
    summary: "Start the machine of a chat that has gone to sleep",
    operation: "chats.wake",
    checkWith: ({ ids }) => ["chat", "get", ...ids],
    done: ({ subject }) => `Asked to wake ${subject}`,
    examples: ["pentestctl chat wake chat_1"],
  }),

  approval: showing({
    summary: "Show what a chat's agent has asked permission to do",
    operation: "chatApprovals.get",
    path: {
      ...chats.itemPath,
      approval: flag.required(flag.argument(flag.id("approval", "The approval, by the id in its message"))),
    },
    envelope: "approval",
    title: "Approval",
    examples: ["pentestctl chat approval chat_1 approval_1"],
  }),

  usage: showing({
    summary: "Show the credits that are left for chats",
    operation: "chats.usage",
    requires: ["hosted"],
    fields: { chat: sentAs("chat_id", chats.flag("Also show the credits that this chat has used")) },
    title: "Credits for chats",
    examples: ["pentestctl chat usage"],
  }),
} satisfies Members;
