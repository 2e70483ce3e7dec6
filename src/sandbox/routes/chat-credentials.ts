import * as v from "valibot";
import { needs } from "../access.ts";
import { type App, bodyOf, type Call, found, refuse } from "../http.ts";
import type { Platform } from "../platform.ts";
import { chatOf } from "./chat-store.ts";
import { filled, strings } from "./request-fields.ts";
import { scansSeen } from "./viewpoint.ts";

/** Passwords and other secrets are dropped here, so no answer can hold one. */
const Logins = v.object({
  test_user_ids: strings,
  credentials: v.optional(v.array(v.object({ username: filled }))),
  scan_ids: strings,
});

const BLANK = { username: null, test_user_id: null, scan_id: null };

/** Every scan is taken to have had one login. */
function loginsOfScans(call: Call, ids: string[] = []) {
  return ids.map((wanted) => {
    const scan = found(
      scansSeen(call).find(({ id }) => id === wanted),
      `Scan ${wanted}`,
    );
    return { ...BLANK, username: "pentest@acme.example", scan_id: scan.id };
  });
}

export function chatCredentialRoutes(api: App, platform: Platform): void {
  const write = needs("chat:write");

  api.get("/chat/:id/credentials", needs("chat:read"), (call) =>
    call.json({
      credentials: chatOf(platform, call).meta.credentials,
      available_test_users: [],
      available_scan_credentials: loginsOfScans(call, call.req.query("scan_ids")?.split(",").filter(Boolean)),
    }),
  );

  api.post("/chat/:id/credentials", write, async (call) => {
    const { meta } = chatOf(platform, call);
    const { test_user_ids = [], credentials = [], scan_ids } = await bodyOf(call, Logins);
    const added = [
      ...test_user_ids.map((test_user_id) => ({ ...BLANK, test_user_id })),
      ...credentials.map((login) => ({ ...BLANK, ...login })),
      ...loginsOfScans(call, scan_ids),
    ];
    if (added.length === 0) refuse(422, "Give test_user_ids, credentials or scan_ids");
    meta.credentials.push(...added);
    return call.json({ credentials: meta.credentials });
  });

  api.delete("/chat/:id/credentials", write, (call) =>
    call.json({ removed: chatOf(platform, call).meta.credentials.splice(0).length }),
  );
}
