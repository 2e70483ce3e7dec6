import * as flag from "../../cli/flags.ts";

const NEEDS_SOURCE = { needs: ["source"] };

/** What a command takes that uploads source. `purpose` completes "Upload this folder or ZIP file…". */
export function sourceFlags(purpose: string) {
  return flag.section("Local source", {
    source: {
      ...flag.file(`Upload this folder or ZIP file ${purpose}, after listing it and asking`, {
        isInProject: true,
        scopes: [{ scope: "uploads:write" }],
        operations: ["uploads.request", "uploads.put", "uploads.complete", "uploads.delete"],
      }),
      value: "folder|zip",
    },
    exclude: flag.repeated(
      "pattern",
      "Leave out what matches, as a line of .gitignore would; repeat for more",
      NEEDS_SOURCE,
    ),
    include: flag.repeated(
      "pattern",
      "Upload the hidden, ignored and dependency files that match, but no key; repeat for more",
      NEEDS_SOURCE,
    ),
    noMaskSecrets: flag.toggle(
      "Upload the secrets in the code, and a ZIP file that has some; never the credential in use",
      NEEDS_SOURCE,
    ),
  });
}

export type SourceInput = flag.Parsed<ReturnType<typeof sourceFlags>>;

export const LISTING_FLAGS = flag.section("Local source", {
  dryRun: flag.toggle("Only list the files that would be uploaded", {
    ...NEEDS_SOURCE,
    changesNothing: true,
  }),
  leftOut: flag.toggle("With --dry-run, list what would be left out, and why", { needs: ["dryRun"] }),
});
