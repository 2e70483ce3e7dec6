import { needs } from "../../access/guards.ts";
import { type Attachment, attach, SCREENSHOT } from "../../http/attachments.ts";
import { found, type Routes } from "../../http/call.ts";
import type { Finding } from "../../model.ts";
import { type Exchange, exchangesOf } from "../../views/traffic.ts";
import { findingOf } from "./findings.ts";

const screenshotsOf = ({ display_number }: Finding): Attachment[] =>
  display_number === 1 ? [SCREENSHOT] : [];

const withoutBodies = ({ request, response, ...fields }: Exchange): object => ({
  ...fields,
  request: { headers: request.headers },
  response: { headers: response.headers },
});

export const proofRoutes: Routes = (api) => {
  const read = needs("vulnerabilities:read");

  api.get("/vulnerabilities/:id/http-exchanges", read, (call) => {
    const all = exchangesOf(findingOf(call));
    return call.json({
      exchanges: call.req.query("include_content") === "true" ? all : all.map(withoutBodies),
    });
  });

  api.get("/vulnerabilities/:id/screenshots", read, (call) => {
    const screenshots = screenshotsOf(findingOf(call)).map(({ type }, ordinal) => ({
      ordinal,
      url: `${call.req.path}/${ordinal}`,
      content_type: type,
    }));
    return call.json({ screenshots });
  });

  api.get("/vulnerabilities/:id/screenshots/:ordinal", read, (call) => {
    const screenshots = screenshotsOf(findingOf(call));
    return attach(call, found(screenshots[Number(call.req.param("ordinal"))], "Screenshot"));
  });
};
