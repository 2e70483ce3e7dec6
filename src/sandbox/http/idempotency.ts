import { DAY_MS } from "../platform.ts";
import { perWorkspace } from "../store.ts";
import { type Call, refuse } from "./call.ts";

const KEY_SHAPE = /^[A-Za-z0-9][A-Za-z0-9._:/=-]{0,199}$/;

/** Called again for a repeated request, so that its answer shows the current state. */
type Answer = () => object | Promise<object>;

const keysOf = perWorkspace(() => new Map<string, { request: string; at: number; answer: Answer }>());

/** Acts once for each `Idempotency-Key`, and answers a repeat with a 200. A refusal leaves the key unused. */
export async function idempotent(
  call: Call,
  { body, status }: { body?: object; status: 200 | 201 },
  act: () => Answer,
): Promise<Response> {
  const key = call.req.header("idempotency-key");
  if (key === undefined) return call.json(await act()(), status);
  if (!KEY_SHAPE.test(key)) {
    refuse(400, "Idempotency-Key takes 1 to 200 of A-Za-z0-9._:/=- and starts with a letter or digit");
  }

  const { platform, workspace } = call.var;
  const keys = keysOf(workspace);
  const request = JSON.stringify([call.req.path, body]);
  const earlier = keys.get(key);
  if (earlier && platform.now() - earlier.at < DAY_MS) {
    if (earlier.request === request) return call.json(await earlier.answer());
    refuse(409, "This idempotency key was used for another request", { code: "idempotency_key_conflict" });
  }

  const subject = `${workspace.id} ${key}`;
  if (platform.strikesOnce("start-retry-safe", subject)) {
    refuse(409, "The scan could not be started just now", { retry_safe: true });
  }
  const answer = act();
  keys.set(key, { request, at: platform.now(), answer });
  if (platform.strikesOnce("start-outcome-unknown", subject)) {
    refuse(409, "It is not known whether the scan started", { code: "idempotency_outcome_unknown" });
  }
  return call.json(await answer(), status);
}
