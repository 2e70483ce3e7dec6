import { SEVERITIES } from "../../api/findings.ts";
import * as flag from "../../cli/flags.ts";
import { group, type Members } from "../../cli/group.ts";
import { downloading, SBOM_FORMAT } from "../../cli/resource/downloads.ts";
import { sentAs } from "../../cli/resource/fields.ts";
import { listing, showing } from "../../cli/resource/reads.ts";
import type { RequestSpec } from "../../cli/resource/request.ts";
import { resource } from "../../cli/resource/verbs.ts";
import { showResult } from "../../cli/resource/writes.ts";

const images = resource({
  requires: ["enterprise"],
  name: "name",
  noun: "image",
  group: "containers",
  routes: "images",
  example: "image_1",
});

const OF_IMAGE = { requires: ["enterprise"], path: images.itemPath } satisfies Partial<RequestSpec>;
const SCAN = sentAs(
  "scan_id",
  flag.id("id", "Use this earlier scan of the image, by id, and not the latest"),
);

export default {
  summary: showing({
    requires: ["enterprise"],
    summary: "Show the totals of all images",
    operation: "containers.summary",
    title: "Containers",
    examples: ["pentestctl containers summary"],
  }),

  list: images.list({
    summary: "List the images that are tracked",
    about: "Images and registries are added in the dashboard.",
  }),
  get: images.get(),

  findings: listing({
    ...OF_IMAGE,
    summary: "List an image's findings",
    operation: "images.findings",
    fields: {
      severity: flag.choice("severity", "Only findings of this severity", [...SEVERITIES, "info", "unknown"]),
      state: flag.choice("state", "Only findings in this state", ["open", "fixed", "ignored"], {
        alias: "status",
      }),
      type: flag.choice("type", "Only findings of this type", [
        "known_vulnerability",
        "malicious_package",
        "secret",
        "misconfiguration",
        "base_image_outdated",
      ]),
    },
    empty: "No findings match.",
    examples: ["pentestctl containers findings image_1 --status open"],
  }),

  components: listing({
    ...OF_IMAGE,
    summary: "List the packages in an image",
    operation: "images.components",
    fields: { scan: SCAN },
    empty: "No components.",
    examples: ["pentestctl containers components image_1"],
  }),

  sbom: downloading({
    ...OF_IMAGE,
    summary: "Download an image's software bill of materials (SBOM)",
    operation: "images.sbom",
    fields: { as: SBOM_FORMAT, scan: SCAN },
    kind: "json",
    isShared: true,
    examples: ["pentestctl containers sbom image_1 --output image.cdx.json"],
  }),

  scans: listing({
    ...OF_IMAGE,
    summary: "List the latest scans of an image",
    operation: "imageScans.list",
    empty: "No scans.",
    examples: ["pentestctl containers scans image_1"],
  }),

  scan: images.action({
    summary: "Scan an image now",
    operation: "imageScans.create",
    envelope: "scan",
    checkWith: ({ ids }) => ["containers", "scans", ...ids],
    done: ({ subject }) => `Started a scan of ${subject}`,
    show: ({ context }, answer) => showResult(context, answer),
    examples: ["pentestctl containers scan image_1"],
  }),

  delete: images.delete({
    summary: "Stop tracking an image",
    about: "Its history is lost, and its findings are closed.",
  }),
  registries: group(
    "List, check and delete the registries that images come from",
    () => import("./registries.ts"),
  ),
} satisfies Members;
