import * as v from "valibot";
import { parseUrl } from "../api/address.ts";
import type { Api } from "../api/client.ts";
import { decode, isRecord, parseJson, shown } from "../api/response.ts";
import { type Device, type ScopeRequest, SignInRecord, Workspace } from "../api/sessions.ts";
import { CliError, Exit, failedWith, fixIfUnknown, toCliError } from "../errors.ts";

// Device authorization, as in RFC 8628.

const DEFAULT_INTERVAL_S = 5;
const DEFAULT_LIFETIME_S = 900;
const SLOW_DOWN_S = 5;

const Challenge = v.looseObject({
  device_code: v.pipe(v.string(), v.nonEmpty()),
  user_code: v.string(),
  verification_uri: v.string(),
  verification_uri_complete: v.nullish(v.string()),
  expires_in: shown,
  interval: shown,
});
export type Challenge = v.InferInput<typeof Challenge>;

const Selection = v.looseObject({
  selection_token: v.string(),
  organizations: v.pipe(v.array(Workspace), v.nonEmpty()),
});
/** An approved sign-in that still has to choose its workspace and scopes. */
export type Selection = v.InferInput<typeof Selection>;

export type Approval = { record: SignInRecord } | { selection: Selection };

const seconds = (value: unknown, fallback: number): number => (Number(value) > 0 ? Number(value) : fallback);

/** A code that nobody approves costs nothing, so asking again is safe. */
export async function requestCode(api: Api): Promise<Challenge> {
  try {
    return decode(await api.send({ method: "POST", path: "/cli/login", repeatable: true }), Challenge);
  } catch (error) {
    const cause = toCliError(failedWith(error, Exit.unknownOutcome) ? error.cause : error);
    const fix = cause.details.fix ?? (cause.exit === Exit.temporary ? undefined : "check the base URL");
    throw cause.with({ message: `cannot start a sign-in at ${api.options.baseUrl}: ${cause.message}`, fix });
  }
}

/** The server names the link, and the OS opener would also start programs for other schemes. */
export function isSafeToOpen(link: string, baseUrl: string): boolean {
  const url = parseUrl(link);
  return url?.protocol === "https:" || (url?.protocol === "http:" && url.origin === new URL(baseUrl).origin);
}

/** Polls until the code is approved, denied or expired. Without `scopes` the choice is made afterwards. */
export async function awaitApproval(
  api: Api,
  challenge: Challenge,
  device: Device,
  scopes: ScopeRequest | undefined,
): Promise<Approval> {
  const { clock, signal } = api.options;
  const asked = !scopes ? { interactive: true } : "scopes" in scopes ? { scopes: scopes.scopes } : scopes;
  const body = { device_code: challenge.device_code, ...device, ...asked };
  const poller = api.with({ tries: 1, secrets: [challenge.device_code] });
  const deadline = clock.now() + seconds(challenge.expires_in, DEFAULT_LIFETIME_S) * 1000;
  let interval = seconds(challenge.interval, DEFAULT_INTERVAL_S);

  for (;;) {
    await clock.sleep(Math.min(interval * 1000, deadline - clock.now()), signal);
    if (clock.now() >= deadline) throw expired();
    const response = await poller
      .send({ method: "POST", path: "/cli/login/poll", body, expected: isUnfinished })
      .catch((error: unknown) => {
        if (!failedWith(error, Exit.temporary, Exit.unknownOutcome)) throw error;
      });
    if (!response) continue;

    const answer = parseJson(response.body.toString());
    const fields = isRecord(answer) ? answer : {};
    if (response.status < 300) {
      return fields.selection_required
        ? { selection: decode(response, Selection) }
        : { record: decode(response, SignInRecord) };
    }
    if (fields.error === "expired_token") throw expired();
    if (fields.error === "access_denied") {
      throw new CliError(Exit.signIn, "access_denied", "the sign-in was denied in the browser");
    }
    const least = interval + (fields.error === "slow_down" ? SLOW_DOWN_S : 0);
    interval = Math.max(least, seconds(fields.interval, 0));
  }
}

function isUnfinished(answer: unknown): boolean {
  return (
    isRecord(answer) &&
    /^(authorization_pending|slow_down|access_denied|expired_token)$/.test(String(answer.error))
  );
}

function expired(): CliError {
  const fix = "run the same login again";
  return new CliError(Exit.signIn, "expired_token", "the code expired before it was approved", { fix });
}

export async function completeSelection(
  api: Api,
  { selection_token }: Selection,
  workspaceId: string,
  scopes: ScopeRequest,
): Promise<SignInRecord> {
  const body = { selection_token, organization_id: workspaceId, ...scopes };
  return api
    .with({ secrets: [selection_token] })
    .json({ method: "POST", path: "/cli/login/complete", body }, SignInRecord)
    .catch(fixIfUnknown("run the same login again"));
}
