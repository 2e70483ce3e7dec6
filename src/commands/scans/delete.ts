import { getScan } from "../../api/scans.ts";
import { showDeleted, writing } from "../../cli/resource/writes.ts";
import { scanId } from "../../domain/scans/flags/catalog.ts";
import { ignoringGone } from "../../errors.ts";

export default writing({
  summary: "Delete a scan and its findings",
  about: "Neither can be brought back. To stop a scan and keep what it found, use `scans cancel`.",
  effect: "destroy",
  operation: "scans.delete",
  alsoSends: ["scans.get"],
  path: { id: scanId },
  question: ({ subject }) => `Delete ${subject} and all its findings?`,
  proof: ({ ids: [id = ""] }) => ({
    read: async (api) => !(await getScan(api, id).catch(ignoringGone)),
    shows: Boolean,
  }),
  checkWith: ({ ids }) => ["scans", "get", ...ids],
  done: ({ subject }) => `Deleted ${subject}`,
  show: showDeleted,
  examples: ["pentestctl scans delete scan_c104e751 --yes"],
});
