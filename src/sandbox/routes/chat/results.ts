import { actorOf } from "../../access/access.ts";
import { needs } from "../../access/guards.ts";
import { attachWhole, attachZip } from "../../http/attachments.ts";
import { type Call, found, type Routes } from "../../http/call.ts";
import { hasAll } from "../../http/filters.ts";
import { filled, queryOf } from "../../http/requests.ts";
import { emitFindingCreated } from "../../simulation/events.ts";
import { addFinding, nameOf } from "../../simulation/records.ts";
import { named } from "../../store.ts";
import { type ChatFinding, chatOf } from "./store.ts";

/** Two findings are duplicates if these fields are equal. */
const identityOf = ({ flaw, asset }: ChatFinding) => ({
  title: flaw.title,
  target: asset && nameOf(asset),
  endpoint: flaw.request?.[1] ?? null,
});

function rowOf(call: Call, finding: ChatFinding): object {
  const { id, flaw, filed_at, filed_by } = finding;
  const { severity, cvss, request } = flaw;
  const filing = { chat_id: call.req.param("id"), filed_at, filed_by };
  return {
    id,
    ...identityOf(finding),
    method: request?.[0] ?? null,
    severity,
    cvss,
    status: "open",
    ...filing,
  };
}

export const chatResultRoutes: Routes = (api) => {
  const read = needs("chat:read");
  const filesOf = (call: Call): Map<string, Buffer> => chatOf(call).meta.files;
  const findingsOf = (call: Call): ChatFinding[] => chatOf(call).meta.findings;
  const findingOf = (call: Call): ChatFinding => named(call, findingsOf(call), "Finding", "finding");

  api.get("/chat/:id/files", read, (call) =>
    call.json({ files: [...filesOf(call)].map(([path, { length }]) => ({ path, size: length })) }),
  );

  api.get("/chat/:id/files/download", read, (call) => {
    const { path } = queryOf(call, { path: filled });
    return attachWhole(path, "application/octet-stream", found(filesOf(call).get(path), "File"));
  });

  api.get("/chat/:id/files/archive", read, (call) => attachZip(`${call.req.param("id")}.zip`, filesOf(call)));

  api.get("/chat/:id/findings", read, (call) =>
    call.json({ findings: findingsOf(call).map((finding) => rowOf(call, finding)) }),
  );

  api.get("/chat/:id/findings/:finding", read, (call) => {
    const finding = findingOf(call);
    const { otherTitle: _, request: __, ...detail } = finding.flaw;
    return call.json({ ...rowOf(call, finding), ...detail });
  });

  api.post("/chat/:id/findings/:finding/file", needs("chat:write"), (call) => {
    const { token, workspace } = call.var;
    const finding = findingOf(call);
    const twin = [...workspace.findings.values()].find((other) => hasAll(other, identityOf(finding)));
    if (twin) return call.json({ vulnerability_id: null, duplicate_of: twin.id });
    const filed = addFinding(workspace, finding.flaw, finding.asset, {});
    Object.assign(finding, { filed_at: filed.created_at, filed_by: actorOf(token) });
    emitFindingCreated(workspace, filed);
    return call.json({ vulnerability_id: filed.id, duplicate_of: null }, 201);
  });
};
