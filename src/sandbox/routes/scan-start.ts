import { HTTPException } from "hono/http-exception";
import * as v from "valibot";
import { needs } from "../access.ts";
import { type App, bodyOf, type Call, found, refuse } from "../http.ts";
import type { Domain, Repository, Scan, Workspace } from "../model.ts";
import { DAY_MS, type Platform } from "../platform.ts";
import { addScan } from "../records.ts";
import { runScan } from "../scanning.ts";
import { visibleAssets } from "./assets.ts";

const ids = v.optional(v.array(v.string()), []);
const Start = v.object({
  domain_ids: ids,
  repository_ids: ids,
  repository_branches: v.optional(v.record(v.string(), v.string())),
  engagement_type: v.optional(
    v.picklist(["live_test", "code_review", "internal_infra", "compliance_pentest"]),
    "live_test",
  ),
  scan_tier: v.optional(v.picklist(["lite", "standard", "ultra"])),
  focus: v.optional(v.string()),
});

const KEY_SHAPE = /^[A-Za-z0-9][A-Za-z0-9._:/=-]{0,199}$/;

/** The request's idempotency key, if it has one. Each workspace has its own keys. */
function keyOf(call: Call): string | undefined {
  const key = call.req.header("idempotency-key");
  if (key === undefined) return undefined;
  if (!KEY_SHAPE.test(key)) {
    refuse(400, "Idempotency-Key takes 1 to 200 of A-Za-z0-9._:/=- and starts with a letter or digit");
  }
  return `${call.var.workspace.id} ${key}`;
}

function targetsOf(call: Call, body: v.InferOutput<typeof Start>): (Domain | Repository)[] {
  const pick = (kind: "domains" | "repositories", wanted: string[]) =>
    wanted.map((id) =>
      found(
        visibleAssets(call, kind).find((asset) => asset.id === id),
        `Asset ${id}`,
      ),
    );
  const assets = [...pick("domains", body.domain_ids), ...pick("repositories", body.repository_ids)];
  if (assets.length === 0) refuse(422, "Name at least one domain or repository");
  if (body.engagement_type === "live_test" && body.domain_ids.length === 0) {
    refuse(422, "A live_test needs a domain; for source alone, set engagement_type to code_review");
  }
  return assets;
}

function spendCredit(platform: Platform, workspace: Workspace): void {
  if (workspace.credits < 1) {
    if (platform.has("bare-402")) throw new HTTPException(402, { res: Response.json({}, { status: 402 }) });
    refuse(402, "This workspace has no scan credits left", {
      code: "scan_credit_limit_reached",
      hint: "Add credits.",
      topup_url: `${platform.url}/settings/billing`,
    });
  }
  workspace.credits--;
}

export function scanStartRoute(api: App, platform: Platform): void {
  const byKey = new Map<string, { request: string; scan: Scan }>();
  const answer = ({ id, title, status }: Scan): object => ({
    [platform.has("start-answers-id") ? "id" : "scan_id"]: id,
    title,
    status,
  });

  api.post("/scans", needs("scans:write"), async (call) => {
    const { workspace } = call.var;
    const key = keyOf(call);
    const body = await bodyOf(call, Start);
    const request = JSON.stringify(body);
    const earlier = key && byKey.get(key);
    if (earlier && platform.now() - Date.parse(earlier.scan.created_at) < DAY_MS) {
      if (earlier.request === request) return call.json(answer(earlier.scan));
      refuse(409, "This idempotency key was used for another request", { code: "idempotency_key_conflict" });
    }

    const assets = targetsOf(call, body);
    if (key && platform.strikesOnce("start-retry-safe", key)) {
      refuse(409, "The scan could not be started just now", { retry_safe: true });
    }
    spendCredit(platform, workspace);
    const scan = addScan(platform, workspace, assets, { engagement_type: body.engagement_type });
    if (key) byKey.set(key, { request, scan });
    runScan(platform, workspace, scan, body.focus);
    if (key && platform.strikesOnce("start-outcome-unknown", key)) {
      refuse(409, "It is not known whether the scan started", { code: "idempotency_outcome_unknown" });
    }
    return call.json(answer(scan), 201);
  });
}
