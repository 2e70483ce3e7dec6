import { SAMPLES } from "../../src/sandbox/samples/findings.ts";
import { addFinding, addScan } from "../../src/sandbox/simulation/records.ts";
import { withToken } from "./world.ts";

export const DAY = 86_400_000;

export const ids = (findings) => findings.map(({ id }) => id);

/** Both things that the platform may do with a finding that recurs. */
export const PLATFORMS = [
  ["reports it anew", []],
  ["keeps it under its old scan", ["keeps-findings"]],
];

/** A workspace without scans, in which a test lays out one scan after another. */
export async function releases(options = {}) {
  const world = await withToken({ findings: 0, ...options });
  const { platform } = world.sandbox;
  const [shop] = world.acme.domains;
  world.acme.scans.length = 0;

  /** A completed scan, a day after the last. Each draft changes a high live finding; `detail` is what no list shows. */
  world.scanWith = (drafts, { asset = shop, ...fields } = {}) => {
    world.clock.advance(DAY);
    const scan = addScan(world.acme, [asset], {
      status: "completed",
      completed_at: platform.iso(),
      ...fields,
    });
    const findings = drafts.map(({ detail, ...row }) =>
      addFinding(world.acme, { ...SAMPLES.brokenAccess, ...detail }, asset, {
        scan_id: scan.id,
        ...row,
      }),
    );
    world.clock.advance(60_000);
    return { id: scan.id, record: scan, findings };
  };

  /** Has the sandbox run a scan of the shop, and resolves with its id. */
  world.scanShop = async (focus = "all") =>
    (await world.ok(`scans start --domain shop.acme.example --focus '${focus}' --wait --json`)).json.id;

  world.set = (finding, flags) => {
    world.clock.advance(60_000);
    return world.ok(`vulns update ${finding.id} ${flags}`);
  };
  world.detailsRead = () =>
    world.tap.seen(/^GET \/vulnerabilities\/\w+$/).map(({ line }) => line.split("/").at(-1));
  return world;
}

export const code = (file, more = {}) => ({
  finding_type: "code",
  method: null,
  endpoint: null,
  ...more,
  detail: { code_file: file, ...more.detail },
});

export const dependency = (metadata = {}, more = {}) => ({
  finding_type: "dependency",
  cve: "CVE-2021-23337",
  method: null,
  endpoint: null,
  ...more,
  detail: { dependency_metadata: { package: "lodash", manifest_path: "package-lock.json", ...metadata } },
});
