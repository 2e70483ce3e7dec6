import * as v from "valibot";
import { anyObject } from "../http/requests.ts";
import type { Scan } from "../model.ts";

const text = v.nullish(v.string(), null);
const texts = v.nullish(v.array(v.string()), () => []);
const objects = v.nullish(v.array(anyObject), () => []);

/** What a scan is started with, at once or by a schedule. */
export const ScanOptions = v.object({
  engagement_type: v.nullish(
    v.picklist(["live_test", "code_review", "internal_infra", "compliance_pentest"]),
    "live_test",
  ),
  domain_ids: texts,
  domain_paths: v.nullish(anyObject, () => ({})),
  repository_ids: texts,
  repository_branches: v.nullish(v.record(v.string(), v.string()), () => ({})),
  upload_ids: texts,
  internal_targets: texts,
  connector_id: text,
  test_user_ids: texts,
  credentials: objects,
  headers: objects,
  focus: text,
  concerns: text,
  context: text,
  org_knowledge_enabled: v.nullish(v.boolean(), true),
  notify_on_completion: v.nullish(v.boolean(), false),
  notification_emails: texts,
  scan_tier: v.nullish(v.picklist(["lite", "standard", "ultra"]), "ultra"),
  model_config_id: text,
  max_budget_usd: v.nullish(v.number(), null),
  action_approvals: v.nullish(anyObject, null),
});

export type ScanOptions = v.InferOutput<typeof ScanOptions>;

export const withDefaults = (options: object): ScanOptions => v.parse(ScanOptions, options);

export const optionsOf = (scan: Scan): ScanOptions => scan.meta.options ?? withDefaults(scan);

/** The options without their secrets. */
export function templateOf(options: ScanOptions): object {
  return {
    ...options,
    credentials: options.credentials.map(({ username, notes, mfa_method, password, totp_secret }) => ({
      username: username ?? null,
      notes: notes ?? null,
      mfa_method: mfa_method ?? "none",
      has_stored_secret: Boolean(password || totp_secret),
    })),
    headers: options.headers.map(({ name, notes, value }) => ({
      name: name ?? null,
      notes: notes ?? null,
      has_stored_secret: Boolean(value),
    })),
  };
}
