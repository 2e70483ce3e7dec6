import * as flag from "../../../../cli/flags.ts";

export const SOURCE_FLAGS = flag.section("Local source", {
  source: {
    ...flag.file("Upload this folder or ZIP file for a code review, after listing it and asking", {
      scopes: [{ scope: "uploads:write" }],
      operations: [
        "POST /uploads/request",
        "PUT {signed_url}",
        "POST /uploads/complete",
        "DELETE /uploads/{uploadId}",
      ],
    }),
    value: "folder|zip",
  },
  dryRun: flag.toggle("Only list the files that would be uploaded", {
    needs: ["source"],
    changesNothing: true,
  }),
});
