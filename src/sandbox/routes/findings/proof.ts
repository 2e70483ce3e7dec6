import { needs } from "../../access/access.ts";
import { type Attachment, attach, SCREENSHOT } from "../../http/attachments.ts";
import { type App, found } from "../../http/call.ts";
import type { Finding } from "../../model.ts";
import type { Platform } from "../../platform.ts";
import { type Exchange, exchangesOf } from "../../views/traffic.ts";
import { findingOf } from "./findings.ts";

const screenshotsOf = ({ display_number }: Finding): Attachment[] =>
  display_number === 1 ? [SCREENSHOT] : [];

const withoutBodies = ({ request, response, ...fields }: Exchange): object => ({
  ...fields,
  request: { headers: request.headers },
  response: { headers: response.headers },
});

export function proofRoutes(api: App, platform: Platform): void {
  const read = needs("vulnerabilities:read");

  api.get("/vulnerabilities/:id/http-exchanges", read, (call) => {
    const all = exchangesOf(findingOf(platform, call));
    return call.json({
      exchanges: call.req.query("include_content") === "true" ? all : all.map(withoutBodies),
    });
  });

  api.get("/vulnerabilities/:id/screenshots", read, (call) => {
    const screenshots = screenshotsOf(findingOf(platform, call)).map(({ type }, ordinal) => ({
      ordinal,
      url: `${call.req.path}/${ordinal}`,
      content_type: type,
    }));
    return call.json({ screenshots });
  });

  api.get("/vulnerabilities/:id/screenshots/:ordinal", read, (call) => {
    const screenshots = screenshotsOf(findingOf(platform, call));
    return attach(call, found(screenshots[Number(call.req.param("ordinal"))], "Screenshot"));
  });
}
