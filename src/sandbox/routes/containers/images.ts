import type { MiddlewareHandler } from "hono";
import { every } from "hono/combine";
import * as v from "valibot";
import { needs, onPlan } from "../../access/guards.ts";
import { attach } from "../../http/attachments.ts";
import { type Call, type Routes, refuse, withoutMeta } from "../../http/call.ts";
import { hasAll } from "../../http/filters.ts";
import { filled, oneOf, optionalBodyOf, queryOf } from "../../http/requests.ts";
import { RATINGS } from "../../simulation/supply-chain.ts";
import { deleted, firstOf, named, records } from "../../store.ts";
import { sbomOf } from "../../views/bills-of-materials.ts";
import { bySeverity } from "../../views/tally.ts";
import { COMPONENTS, IMAGE_FINDINGS, LAYERS } from "./image-contents.ts";

const SCAN_MS = 2000;
const MOST_SCANS = 50;

type Image = ReturnType<typeof imagesOf>[number];

function newScan(id: string, tag: string, created_at: string, completed_at: string | null) {
  return { id, tag, status: completed_at ? "completed" : "running", created_at, completed_at };
}

const FINDING_QUERY = {
  type: oneOf(
    "known_vulnerability",
    "malicious_package",
    "secret",
    "misconfiguration",
    "base_image_outdated",
  ),
  severity: oneOf(...RATINGS),
  state: oneOf("open", "fixed", "ignored"),
};

export const imagesOf = records(({ platform }) => [
  {
    id: "image_1",
    name: "acme/shop",
    registry_id: "registry_1",
    tags: ["latest"],
    enabled: true,
    created_at: platform.daysAgo(30),
    meta: {
      // Newest first.
      scans: [platform.daysAgo(1), platform.daysAgo(8)].map((at, index) =>
        newScan(`imagescan_${2 - index}`, "latest", at, at),
      ),
      findings: IMAGE_FINDINGS,
    },
  },
]);

export const needsContainers = (access: "read" | "write"): MiddlewareHandler =>
  every(needs(`containers:${access}`), onPlan("enterprise"));

const openIn = ({ meta }: Image): typeof IMAGE_FINDINGS =>
  meta.findings.filter(({ state }) => state === "open");

const rowOf = (image: Image): object => ({ ...withoutMeta(image), open_findings: openIn(image).length });

/** The completed scan that `scan_id` names, or else the newest. */
function finishedScanOf(call: Call, { meta }: Image) {
  const wanted = { id: call.req.query("scan_id"), status: "completed" };
  return firstOf(meta.scans, "Finished scan", (scan) => hasAll(scan, wanted));
}

export const imageRoutes: Routes = (api, platform) => {
  const [read, write] = [needsContainers("read"), needsContainers("write")];
  const imageOf = (call: Call): Image => named(call, imagesOf(call), "Image");

  api.get("/containers/summary", read, (call) => {
    const open = imagesOf(call).flatMap(openIn);
    return call.json({
      images: imagesOf(call).length,
      open_findings: open.length,
      severities: bySeverity(open),
    });
  });

  api.get("/containers/images", read, (call) => call.json({ images: imagesOf(call).map(rowOf) }));

  api.get("/containers/images/:id", read, (call) => {
    const image = imageOf(call);
    return call.json({ ...rowOf(image), layers: LAYERS, last_scan: image.meta.scans[0] ?? null });
  });

  api.delete("/containers/images/:id", write, (call) => deleted(imagesOf(call), imageOf(call)));

  api.get("/containers/images/:id/components", read, (call) =>
    call.json({ scan_id: finishedScanOf(call, imageOf(call)).id, components: COMPONENTS }),
  );

  api.get("/containers/images/:id/findings", read, (call) => {
    const wanted = queryOf(call, FINDING_QUERY);
    return call.json({ findings: imageOf(call).meta.findings.filter((finding) => hasAll(finding, wanted)) });
  });

  api.get("/containers/images/:id/sbom", read, (call) => {
    const image = imageOf(call);
    const { created_at } = finishedScanOf(call, image);
    return attach(call, sbomOf(call, { ...image, type: "container" }, COMPONENTS, created_at));
  });

  api.get("/containers/images/:id/scans", read, (call) =>
    call.json({ scans: imageOf(call).meta.scans.slice(0, MOST_SCANS) }),
  );

  api.post("/containers/images/:id/scans", write, async (call) => {
    const { scans } = imageOf(call).meta;
    const { tag } = await optionalBodyOf(call, v.object({ tag: v.optional(filled, "latest") }));
    if (scans[0]?.status === "running") refuse(409, "This image is being scanned already");
    const scan = newScan(platform.id("imagescan"), tag, platform.iso(), null);
    scans.unshift(scan);
    platform.later(SCAN_MS, () => Object.assign(scan, { status: "completed", completed_at: platform.iso() }));
    return call.json({ scan }, 202);
  });
};
