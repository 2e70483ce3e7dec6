import * as flag from "../../cli/flags.ts";
import type { Members } from "../../cli/group.ts";
import { listing } from "../../cli/resource/reads.ts";
import { resource } from "../../cli/resource/verbs.ts";

const sources = resource({
  noun: "source",
  group: "knowledge sources",
  routes: "sources",
  requires: ["unrestricted"],
  name: "name",
  example: "source_1",
});

export default {
  list: sources.list(),

  documents: listing({
    summary: "List the documents in a source",
    operation: "sources.documents",
    requires: ["unrestricted"],
    path: sources.itemPath,
    fields: {
      search: flag.text("text", "Only documents that match this"),
      refresh: flag.toggle("Read the source now, and skip the platform's cache of up to 15 minutes"),
    },
    empty: "No documents match.",
    examples: ["pentestctl knowledge sources documents source_1 --all"],
  }),

  delete: sources.delete({
    about: "The output says whether the platform's access to the source was revoked too.",
  }),
} satisfies Members;
