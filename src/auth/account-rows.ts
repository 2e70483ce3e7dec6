import type { Config } from "./config.ts";

/** A stored sign-in as JSON shows it. */
export interface AccountRow {
  name: string;
  /** The one that commands use unless told otherwise. */
  current: boolean;
  base_url: string;
  kind: string;
  storage: string;
  email: string | null;
  organization_id: string | null;
  organization_name: string | null;
  expires_at: string | null;
}

export function accountRows({ accounts, current }: Config): AccountRow[] {
  return Object.entries(accounts).flatMap(([name, { base_url, sign_in }]) => {
    if (!sign_in) return [];
    const { kind, storage, email = null, expires_at = null, workspace } = sign_in;
    const where = { organization_id: workspace?.id ?? null, organization_name: workspace?.name ?? null };
    return [{ name, current: name === current, base_url, kind, storage, email, ...where, expires_at }];
  });
}
