import type { MiddlewareHandler } from "hono";
import { every } from "hono/combine";
import * as v from "valibot";
import { needs } from "../../access/access.ts";
import { onPlan } from "../../access/limits.ts";
import { attach } from "../../http/attachments.ts";
import { type Call, found, outward, type Routes, refuse } from "../../http/call.ts";
import { hasAll } from "../../http/filters.ts";
import { filled, oneOf, optionalBodyOf, queryOf } from "../../http/requests.ts";
import { DAY_MS } from "../../platform.ts";
import { RATINGS } from "../../simulation/supply-chain.ts";
import { named, records, remove } from "../../store.ts";
import { sbomOf } from "../../views/bills-of-materials.ts";
import { bySeverity } from "../../views/tally.ts";
import { COMPONENTS, IMAGE_FINDINGS, LAYERS } from "./image-contents.ts";

const SCAN_MS = 2000;
const MOST_SCANS = 50;

interface ImageScan {
  id: string;
  tag: string;
  status: "running" | "completed";
  created_at: string;
  completed_at: string | null;
}

interface Image {
  id: string;
  name: string;
  registry_id: string;
  tags: string[];
  enabled: boolean;
  created_at: string;
  /** `scans` is newest first. */
  meta: { scans: ImageScan[]; findings: typeof IMAGE_FINDINGS };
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

export const imagesOf = records<Image>(({ platform }) => [
  {
    id: "image_1",
    name: "acme/shop",
    registry_id: "registry_1",
    tags: ["latest"],
    enabled: true,
    created_at: platform.iso(-30 * DAY_MS),
    meta: {
      scans: [1, 8].map((daysAgo, index) => {
        const at = platform.iso(-daysAgo * DAY_MS);
        return {
          id: `imagescan_${2 - index}`,
          tag: "latest",
          status: "completed",
          created_at: at,
          completed_at: at,
        };
      }),
      findings: IMAGE_FINDINGS,
    },
  },
]);

export const needsContainers = (access: "read" | "write"): MiddlewareHandler =>
  every(needs(`containers:${access}`), onPlan("enterprise"));

const openIn = ({ meta }: Image): typeof IMAGE_FINDINGS =>
  meta.findings.filter(({ state }) => state === "open");

const rowOf = (image: Image): object => ({ ...outward(image), open_findings: openIn(image).length });

/** The one that the query names, or else the last. */
function finishedScanOf(call: Call, { meta }: Image): ImageScan {
  const wanted = { id: call.req.query("scan_id"), status: "completed" };
  return found(
    meta.scans.find((scan) => hasAll(scan, wanted)),
    "Finished scan",
  );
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

  api.delete("/containers/images/:id", write, (call) => {
    remove(imagesOf(call), imageOf(call));
    return call.body(null, 204);
  });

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
    const scan: ImageScan = {
      id: platform.id("imagescan"),
      tag,
      status: "running",
      created_at: platform.iso(),
      completed_at: null,
    };
    scans.unshift(scan);
    platform.later(SCAN_MS, () => Object.assign(scan, { status: "completed", completed_at: platform.iso() }));
    return call.json({ scan }, 202);
  });
};
