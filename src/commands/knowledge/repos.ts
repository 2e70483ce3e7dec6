import * as flag from "../../cli/flags.ts";
import type { Members } from "../../cli/group.ts";
import { INPUT_FILE } from "../../cli/resource/fields.ts";
import { showing } from "../../cli/resource/reads.ts";
import { resource } from "../../cli/resource/verbs.ts";
import { showResult } from "../../cli/resource/writes.ts";

const notes = resource({
  noun: "repository",
  plural: "repositories that have notes",
  group: "knowledge repos",
  routes: "repoNotes",
  idField: "repo_key",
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
    operation: "repoNotes.get",
    path,
    title: ({ subject }) => `Notes on ${subject}`,
    examples: ["pentestctl knowledge repos get acme/storefront"],
  }),

  update: notes.action({
    summary: "Change a repository's profile",
    about: "The profile's fields are undocumented; `knowledge repos get` shows those that it has.",
    operation: "repoNotes.update",
    path,
    fields: { input: flag.required(INPUT_FILE) },
    envelope: "profile",
    checkWith: ({ ids }) => ["knowledge", "repos", "get", ...ids],
    done: ({ subject }) => `Sent the change to the profile of ${subject}`,
    show: ({ context }, answer) => showResult(context, answer),
    examples: ["pentestctl knowledge repos update acme/storefront --input profile.json"],
  }),
} satisfies Members;
