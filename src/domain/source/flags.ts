import * as flag from "../../cli/flags.ts";

const NEEDS_SOURCE = { needs: ["source"] };

/** The flags of a command that uploads source. `purpose` completes "Upload this folder or ZIP file…". */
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
      "Also upload the hidden, ignored and dependency files that match, except key files; repeat for more",
      NEEDS_SOURCE,
    ),
    noMaskSecrets: flag.toggle(
      "Upload secrets unmasked, and allow a ZIP file that holds some. The credential in use is never uploaded",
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
