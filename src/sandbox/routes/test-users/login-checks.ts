import { needs } from "../../access/guards.ts";
import { type Attachment, attach, SCREENSHOT } from "../../http/attachments.ts";
import { type Call, found, type Routes, refuse } from "../../http/call.ts";
import { type Check, startCheck } from "../../simulation/test-users.ts";
import { named } from "../../store.ts";
import { domainOf } from "../assets/assets.ts";
import { OF_DOMAIN, OF_NETWORK, testUserOf, usersInPath } from "./test-users.ts";

const RECENT_MS = 15 * 60_000;

/** A WebM header and an empty segment. */
const RECORDING: Attachment = {
  name: "recording.webm",
  type: "video/webm",
  content: Buffer.from("1a45dfa38f4282847765626d42878102428581021853806780", "hex"),
};

/** The files that a login check leaves, by kind. A check makes only one attempt. */
function evidenceOf({ completed_at, status }: Check): Map<string, Attachment> {
  if (!completed_at) return new Map();
  const answer = status === "failed" ? "401 Unauthorized" : "302 Found\r\nLocation: /account";
  return new Map([
    ["screenshot", SCREENSHOT],
    ["recording", RECORDING],
    ["response", { name: "response.txt", type: "text/plain", content: `HTTP/1.1 ${answer}\r\n\r\n` }],
  ]);
}

/** Only a domain has a route for evidence. */
function checkView(call: Call, check: Check): object {
  const domain = call.req.param("id");
  const evidence = (domain ? [...evidenceOf(check)] : []).map(([kind, { type }]) => ({
    attempt: 0,
    kind,
    content_type: type,
    url: `/api/v1/domains/${domain}/login-evidence/${check.id}/0/${kind}`,
  }));
  return { ...check, evidence };
}

export const loginCheckRoutes: Routes = (api, platform) => {
  const read = needs("test_users:read");

  for (const path of [OF_DOMAIN, OF_NETWORK]) {
    api.post(`${path}/:user/verify`, needs("test_users:write"), (call) => {
      const user = testUserOf(call);
      if (path === OF_DOMAIN && !domainOf(call).verified)
        refuse(409, "A login check needs a verified domain");
      const last = user.meta.checks.at(-1);
      const isRecent = last && platform.now() - Date.parse(last.created_at) < RECENT_MS;
      if (isRecent && call.req.query("force") !== "1") return call.json(checkView(call, last));
      return call.json(checkView(call, startCheck(platform, user)), 202);
    });

    api.get(`${path}/:user/verify`, read, (call) => {
      const last = testUserOf(call).meta.checks.at(-1);
      return call.json(last ? checkView(call, last) : null);
    });
  }

  api.get("/domains/:id/login-evidence/:check/:attempt/:kind", read, (call) => {
    const checks = usersInPath(call).flatMap(({ meta }) => meta.checks);
    const evidence = evidenceOf(named(call, checks, "Check", "check"));
    const { attempt, kind } = call.req.param();
    return attach(call, found(attempt === "0" ? evidence.get(kind) : undefined, "Evidence"));
  });
};
