import * as v from "valibot";
import { asAdmin, needs } from "../../access/guards.ts";
import type { Call, Routes } from "../../http/call.ts";
import { contains } from "../../http/filters.ts";
import { optionalBodyOf, optionalText } from "../../http/requests.ts";
import type { Finding, Provider } from "../../model.ts";
import { Platform } from "../../platform.ts";
import { SAMPLES } from "../../samples/findings.ts";
import { addFinding } from "../../simulation/records.ts";
import { addTicket, previewOf } from "../../simulation/ticketing.ts";
import { connected } from "./settings.ts";

const PRIORITIES = ["Highest", "High", "Medium", "Low", "Lowest"].map((name, index) => ({
  id: String(index + 1),
  name,
}));

const USERS = [
  { id: "usr-1", name: "Ada Novak", email: "ada@acme.example" },
  { id: "usr-2", name: "Dana Okafor", email: "dana@acme.example" },
  { id: "usr-12", name: "Payments on-call", email: "payments@acme.example" },
];

/** An example finding. It is added to a copy of the workspace, so that it uses up no real id or number. */
function madeUp({ var: { platform, workspace } }: Call, id: string): Finding {
  const copy = { ...workspace, platform: new Platform(platform.options), findings: new Map() };
  return addFinding(copy, SAMPLES.brokenAccess, null, { id, title: "An example finding" });
}

export const trackerRoutes: Routes = (api, platform) => {
  const read = needs("integrations:read");
  const trackerOf = (call: Call): Provider => connected(call, "jira", "linear");

  api.get("/integrations/:provider/preview", read, (call) => {
    const collection = call.req.query("collection_id");
    return Response.json(previewOf(call.var.workspace, trackerOf(call), madeUp(call, "example"), collection));
  });

  api.post("/integrations/:provider/test-ticket", needs("integrations:write"), asAdmin, async (call) => {
    const provider = trackerOf(call);
    const { collection_id } = await optionalBodyOf(call, v.object({ collection_id: optionalText }));
    const finding = madeUp(call, platform.id("example"));
    const { key, url } = addTicket(call.var.workspace, provider, finding, collection_id);
    return call.json({ remote_ticket_id: key, ticket_url: url }, 201);
  });

  api.get("/integrations/:provider/priorities", read, asAdmin, (call) =>
    call.json({ priorities: trackerOf(call) === "jira" ? PRIORITIES : [] }),
  );

  api.get("/integrations/:provider/users", read, asAdmin, (call) => {
    const users = USERS.filter(({ name, email }) => contains(`${name}\n${email}`, call.req.query("q")));
    return call.json({ provider: trackerOf(call), users });
  });
};
