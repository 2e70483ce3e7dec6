import * as v from "valibot";
import { needs, onPlan } from "../../access/guards.ts";
import { reportedFindings } from "../../access/viewpoint.ts";
import { attach } from "../../http/attachments.ts";
import { type Routes, refuse } from "../../http/call.ts";
import { optionalBodyOf, optionalText, queryOf } from "../../http/requests.ts";
import type { Finding, Scan, Workspace } from "../../model.ts";
import { assetsOf, isActive, nameOf } from "../../simulation/records.ts";
import { perWorkspace } from "../../store.ts";
import { DOCX_TYPE, docxOf, pdfOf } from "../../views/documents.ts";
import { exchangesOf, TRAFFIC_FORMATS } from "../../views/traffic.ts";
import { scanOf } from "./scans.ts";

const HEADINGS = {
  technical: "Technical report",
  retest: "Retest report",
  attestation: "Letter of attestation",
  executive_summary: "Executive summary",
};

const textUpTo = (length: number) => v.optional(v.pipe(v.string(), v.maxLength(length)));
const REPORT_QUERY = {
  format: v.optional(v.picklist(["technical", "retest", "attestation", "executive_summary"]), "technical"),
  type: v.optional(v.picklist(["pdf", "docx"]), "pdf"),
  providerName: textUpTo(80),
  clientName: textUpTo(120),
  memberName0: textUpTo(120),
  memberEmail0: textUpTo(120),
  memberName1: textUpTo(120),
  memberEmail1: textUpTo(120),
};
const TRAFFIC_QUERY = { format: v.optional(v.picklist(["burp", "caido", "raw"]), "burp") };
const SarifUpload = v.object({
  repository: optionalText,
  ref: optionalText,
  commit_sha: optionalText,
  checkout_uri: optionalText,
  github_api_base_url: optionalText,
});

const freeReportOf = perWorkspace((): { scanId?: string } => ({}));

/** The Pro plan has one technical PDF, which may be downloaded again. */
function spendFreeReport(workspace: Workspace, scan: Scan, isPlain: boolean): void {
  if (!isPlain) refuse(403, "You need the plan enterprise for other formats, DOCX and cover names");
  const free = freeReportOf(workspace);
  free.scanId ??= scan.id;
  if (free.scanId !== scan.id) {
    refuse(403, `You need the plan enterprise for more reports: the free one went to ${free.scanId}`);
  }
}

function requireCompleted({ status }: Scan): void {
  if (status !== "completed") refuse(409, `This needs a completed scan, and this one is ${status}`);
}

function sectionOn(
  { display_number, severity, title, status, meta }: Finding,
  isDetailed: boolean,
): string[] {
  const { description, impact, remediation_steps } = meta.detail;
  const details = [description, `Impact: ${impact}`, `Fix: ${remediation_steps}`];
  return ["", `#${display_number} [${severity}, ${status}] ${title}`, ...(isDetailed ? details : [])];
}

export const scanExportRoutes: Routes = (api, platform) => {
  api.get("/scans/:id/report", needs("scans:read"), onPlan("pro", "enterprise"), async (call) => {
    const { token, workspace } = call.var;
    const scan = scanOf(call);
    const { format, type, ...cover } = queryOf(call, REPORT_QUERY);
    const names = Object.values(cover).filter((name) => name !== undefined);
    requireCompleted(scan);
    const isPlain = format === "technical" && type === "pdf" && names.length === 0;
    if (workspace.plan === "pro") spendFreeReport(workspace, scan, isPlain);
    const findings = reportedFindings(token, scan);
    const paragraphs = [
      `${HEADINGS[format]}: ${scan.title}`,
      ...names,
      `Simulated by the pentestctl sandbox. Findings: ${findings.length}`,
      ...findings.flatMap((finding) => sectionOn(finding, format === "technical")),
    ];
    const name = `${scan.id}-${format}.${type}`;
    return type === "pdf"
      ? attach(call, { name, type: "application/pdf", content: pdfOf(paragraphs) })
      : attach(call, { name, type: DOCX_TYPE, content: await docxOf(paragraphs) });
  });

  api.post("/scans/:id/sarif", needs("scans:write"), onPlan("enterprise"), async (call) => {
    const { token, workspace } = call.var;
    const scan = scanOf(call);
    const body = await optionalBodyOf(call, SarifUpload);
    requireCompleted(scan);
    const scanned = assetsOf(workspace, { repository_ids: scan.repository_ids }).map(nameOf);
    const repository = body.repository ?? (scanned.length === 1 ? scanned[0] : undefined);
    if (!repository) refuse(422, "repository: needed unless the scan has exactly one");
    return call.json({
      uploaded: true,
      sarif_id: platform.id("sarif"),
      repository,
      ref: body.ref ?? "refs/heads/main",
      commit_sha: body.commit_sha ?? null,
      results: reportedFindings(token, scan).filter(isActive).length,
    });
  });

  api.get("/scans/:id/traffic/export", needs("scans:read"), (call) => {
    const scan = scanOf(call);
    const { format } = queryOf(call, TRAFFIC_QUERY);
    const file = TRAFFIC_FORMATS[format](reportedFindings(call.var.token, scan).flatMap(exchangesOf));
    return attach(call, { ...file, name: `${scan.id}-${file.name}` });
  });
};
