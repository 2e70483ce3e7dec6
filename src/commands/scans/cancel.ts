import { CANCELLED, getScan, hasEnded, type Scan } from "../../api/scans.ts";
import { writing } from "../../cli/resource/writes.ts";
import { scanId } from "../../domain/scans/flags/catalog.ts";
import { requireApplied } from "../../http/read-back.ts";

export default writing({
  summary: "Stop a scan",
  effect: "destroy",
  operation: "scans.cancel",
  alsoSends: ["scans.get"],
  path: { id: scanId },
  envelope: "scan",
  question: ({ subject }) => `Cancel ${subject}?`,
  proof: ({ ids: [id = ""] }) => ({
    read: (api) => getScan(api, id),
    shows: ({ status }: Scan) => CANCELLED.includes(status),
  }),
  checkWith: ({ ids }) => ["scans", "get", ...ids],
  done({ ids: [id], subject }, scan) {
    if (hasEnded(scan) && !CANCELLED.includes(scan.status)) requireApplied(scan, id, { status: "cancelled" });
    const isUnderWay = scan.status === "pending" || scan.status === "running";
    return isUnderWay ? `Asked to cancel ${subject}; it is still ${scan.status}` : `Cancelled ${subject}`;
  },
  async show({ context: { out }, ids: [id] }, scan) {
    if (out.isJson) await out.record({ id, ...scan });
  },
  examples: ["pentestctl scans cancel scan_9bab5464 --yes"],
});
