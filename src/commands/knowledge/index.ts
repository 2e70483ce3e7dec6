import * as flag from "../../cli/flags.ts";
import { group, type Members } from "../../cli/group.ts";
import { moreFields, sentAs } from "../../cli/resource/fields.ts";
import { resource } from "../../cli/resource/verbs.ts";
import { readText } from "../../cli/steps/json-input.ts";
import { HEAD_BYTES, startsAsKey } from "../../domain/source/first-bytes.ts";
import { usageError } from "../../errors.ts";

const documents = resource({
  noun: "document",
  group: "knowledge",
  routes: "documents",
  envelope: "doc",
  name: "title",
  idsHoldSlashes: true,
  example: "Staging notes",
  columns: [
    ["Title", "title"],
    ["Source", "source_type"],
    ["Changed", "updated_at", "time"],
    ["Tags", "tags"],
  ],
});

const FIELDS = {
  title: flag.text("title", "The document's title", { alias: "name" }),
  content: flag.text("text", "The document's text"),
  contentFile: sentAs(
    "content",
    flag.file("The file that holds the document's text; - is stdin", { conflicts: ["content"] }),
    async (path, context) => {
      const text = await readText(context, path, "the document");
      if (text.trim() === "") throw usageError("the document is empty");
      if (startsAsKey(Buffer.from(text.slice(0, HEAD_BYTES))))
        throw usageError("the document is a private key, so it is not sent");
      return text;
    },
  ),
  tags: flag.list("tag", "Set its tags, separated by commas; this replaces any that it has"),
  input: moreFields("metadata"),
};

export default {
  list: documents.list({
    summary: "List the documents that the agents can read",
    fields: {
      search: flag.text("text", "Only documents that match this"),
      source: sentAs(
        "source_type",
        flag.word("type", "Only documents from this source, such as manual or system"),
      ),
    },
  }),

  get: documents.getFromList(),

  add: documents.create({
    requires: ["unrestricted"],
    fields: {
      ...FIELDS,
      title: flag.asked(flag.argument(FIELDS.title)),
      content: flag.asked({ ...FIELDS.content, unless: ["contentFile"] }),
    },
    once: true,
    examples: ["pentestctl knowledge add Payments --content 'Cards that start with 4242 are test cards'"],
  }),

  update: documents.update({
    requires: ["unrestricted"],
    fields: FIELDS,
    examples: ["pentestctl knowledge update 'Staging notes' --tags staging,shop"],
  }),

  delete: documents.delete({ requires: ["unrestricted"] }),
  policies: group("Set rules for the agents", () => import("./policies.ts")),
  repos: group("Show what the agents know about each repository", () => import("./repos.ts")),
  sources: group("List and delete external sources of documents", () => import("./sources.ts")),
} satisfies Members;
