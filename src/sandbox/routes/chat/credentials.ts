import * as v from "valibot";
import { needs } from "../../access/guards.ts";
import { visibleScans } from "../../access/viewpoint.ts";
import { type Call, type Routes, refuse } from "../../http/call.ts";
import { bodyOf, filled, optionalTexts } from "../../http/requests.ts";
import { visibleTestUsers } from "../../simulation/test-users.ts";
import { withId } from "../../store.ts";
import { chatOf } from "./store.ts";

/** Passwords and other secrets are dropped here, so no answer can hold one. */
const Logins = v.object({
  test_user_ids: optionalTexts,
  credentials: v.optional(v.array(v.object({ username: filled }))),
  scan_ids: optionalTexts,
});

const BLANK = { username: null, test_user_id: null, scan_id: null };

/** Every scan is taken to have had one login. */
function loginsOfScans(call: Call, ids: string[] = []) {
  return ids.map((id) => ({
    ...BLANK,
    username: "pentest@acme.example",
    scan_id: withId(visibleScans(call), id, `Scan ${id}`).id,
  }));
}

export const chatCredentialRoutes: Routes = (api) => {
  const write = needs("chat:write");

  api.get("/chat/:id/credentials", needs("chat:read"), (call) =>
    call.json({
      credentials: chatOf(call).meta.credentials,
      available_test_users: visibleTestUsers(call).map(({ id, label, username }) => ({
        id,
        label,
        username,
      })),
      available_scan_credentials: loginsOfScans(call, call.req.query("scan_ids")?.split(",").filter(Boolean)),
    }),
  );

  api.post("/chat/:id/credentials", write, async (call) => {
    const { meta } = chatOf(call);
    const { test_user_ids = [], credentials = [], scan_ids } = await bodyOf(call, Logins);
    for (const id of test_user_ids) withId(visibleTestUsers(call), id, `Test user ${id}`);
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
    call.json({ removed: chatOf(call).meta.credentials.splice(0).length }),
  );
};
