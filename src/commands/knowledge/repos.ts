import * as flag from "../../cli/flags.ts";
import type { Members } from "../../cli/group.ts";
import { INPUT_FILE } from "../../cli/resource/fields.ts";
import { showing } from "../../cli/resource/reads.ts";
import { resource } from "../../cli/resource/verbs.ts";
import { showResult } from "../../cli/resource/writes.ts";
import { KNOWLEDGE_SCOPES } from "./scopes.ts";

const notes = resource({
  noun: "repository",
  plural: "repositories that have notes",
  group: "knowledge repos",
  path: "/knowledge/repos",
  place: "repo",
  idField: "repo_key",
  scopes: KNOWLEDGE_SCOPES,
  name: "id",
  idsHoldSlashes: true,
  example: "acme/storefront",
  columns: [
    ["Repository", "repo_key", "id"],
    ["Documents", "docs_count"],
    ["Changed", "last_updated_at", "time"],
  ],
});

const path = { id: { ...notes.argument, help: "The repository, by id or name" } };

export default {
  list: notes.list(),

  get: showing({
    summary: "Show a repository's profile, documents and insights",
    operation: "GET /knowledge/repos/{repo}/entries",
    scopes: ["knowledge:read"],
    path,
    title: ({ subject }) => `Notes on ${subject}`,
    examples: ["pentestctl knowledge repos get acme/storefront"],
  }),

  update: notes.action({
    summary: "Change a repository's profile",
    about: "The profile's fields are undocumented; `knowledge repos get` shows those that it has.",
    operation: "PATCH /knowledge/repos/{repo}/profile",
    path,
    fields: { input: flag.required(INPUT_FILE) },
    envelope: "profile",
    checkWith: ({ ids }) => ["knowledge", "repos", "get", ...ids],
    done: ({ subject }) => `Sent the change to the profile of ${subject}`,
    show: ({ context }, answer) => showResult(context, answer),
    examples: ["pentestctl knowledge repos update acme/storefront --input profile.json"],
  }),
} satisfies Members;
