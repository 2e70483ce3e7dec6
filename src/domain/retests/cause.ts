import * as v from "valibot";
import { type Finding, getFinding } from "../../api/findings.ts";
import { PlainRecord } from "../../api/records.ts";
import type { Scan } from "../../api/scans.ts";
import { unlessStopped } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { textOf } from "../../terminal/view.ts";
import { present } from "../../terminal/words.ts";
import { loginHider } from "../findings/logins.ts";

/** Why a finding still stands. It goes to CI logs and to agents, so its logins are hidden. */
export interface Cause {
  reason: string;
  evidence: string;
  /** Whether the evidence is the retest's own. */
  isNew: boolean;
}

/** The row in which a retest has reported the finding again, if it has. */
export function reportedAgain({ vulnerabilities }: Scan, { id }: Finding): Finding | undefined {
  const rows = v.is(v.array(PlainRecord), vulnerabilities) ? vulnerabilities : [];
  return rows.find(({ retest_of_vulnerability_id: original }) => original === id);
}

/** No field is published for this, so it takes what the retest's scan says, and the finding that it may have reported. */
export async function causeOf(api: Api, scan: Scan, finding: Finding): Promise<Cause> {
  const row = reportedAgain(scan, finding);
  const again = row && ((await getFinding(api.quietly, row.id).catch(unlessStopped)) ?? row);
  const [reason = "The retest completed, and did not confirm a fix."] = present([
    scan.executive_summary,
    again?.description,
  ]);
  const evidence = textOf(again?.evidence || finding.evidence);
  const hide = loginHider([reason, evidence], [api.options.token]);
  return { reason: await hide(reason.trim()), evidence: await hide(evidence), isNew: !!again?.evidence };
}
