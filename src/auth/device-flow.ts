import * as v from "valibot";
import { route } from "../api/operations.ts";
import { type Device, type ScopeRequest, SignInRecord, Workspace } from "../api/sessions.ts";
import { CliError, Exit, failedWith, fixIfUnknown, toCliError } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { poll } from "../http/polling.ts";
import { decode, shown } from "../http/response.ts";
import { asRecord, parseJson } from "../input/json.ts";
import { isSameOrigin, parseUrl } from "../input/url.ts";

// Device authorization, as in RFC 8628.

const DEFAULT_INTERVAL_S = 5;
const DEFAULT_LIFETIME_S = 900;
const SLOW_DOWN_S = 5;
/** Each `slow_down` adds this share to our waits too, since the server's clock may run slower than ours. */
const MARGIN = 0.2;
const SLOWEST_BACKOFF_S = 60;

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
    return decode(await api.send({ ...route("login.start"), repeatable: true }), Challenge);
  } catch (error) {
    const cause = causeOf(error);
    const fix = cause.details.fix ?? (cause.exit === Exit.temporary ? undefined : "check the base URL");
    throw cause.with({ message: `cannot start a sign-in at ${api.options.baseUrl}: ${cause.message}`, fix });
  }
}

/** The server names the link, and the OS opener would also start programs for other schemes. */
export function isSafeToOpen(link: string, baseUrl: string): boolean {
  const url = parseUrl(link);
  return url?.protocol === "https:" || (url?.protocol === "http:" && isSameOrigin(url, baseUrl));
}

export interface Polling {
  device: Device;
  /** Without them the choice is made afterwards. */
  scopes?: ScopeRequest;
  /** Called with the first error of each outage. */
  onTrouble(error: CliError): void;
}

/** Polls until the code is approved, denied or expired. */
export async function awaitApproval(
  api: Api,
  challenge: Challenge,
  { device, scopes, onTrouble }: Polling,
): Promise<Approval> {
  const { clock } = api.options;
  const asked = !scopes ? { interactive: true } : "scopes" in scopes ? { scopes: scopes.scopes } : scopes;
  const body = { device_code: challenge.device_code, ...device, ...asked };
  const poller = api.with({ tries: 1, secrets: [challenge.device_code] });
  const deadline = clock.now() + seconds(challenge.expires_in, DEFAULT_LIFETIME_S) * 1000;
  let interval = seconds(challenge.interval, DEFAULT_INTERVAL_S);
  let stretch = 1;
  /** The errors since the last poll that was answered. */
  let failures: CliError[] = [];

  const pauseMs = (): number =>
    1000 * Math.max(interval * stretch, Math.min(interval * 2 ** failures.length, SLOWEST_BACKOFF_S));

  const approval = await poll<Approval>(api, { pauseMs, startsWithPause: true, deadline }, async () => {
    if (clock.now() >= deadline) return false;
    const response = await poller
      .send({ ...route("login.poll"), body, expected: isUnfinished })
      .catch((error: unknown) => {
        if (!failedWith(error, Exit.temporary, Exit.unknownOutcome)) throw error;
        if (failures.length === 0) onTrouble(causeOf(error));
        failures.push(causeOf(error));
      });
    if (!response) return false;

    const fields = asRecord(parseJson(response.body.toString()));
    if (response.status < 300) {
      return fields.selection_required
        ? { selection: decode(response, Selection) }
        : { record: decode(response, SignInRecord) };
    }
    if (fields.error === "expired_token") throw expired(failures.at(-1));
    if (fields.error === "access_denied") {
      throw new CliError(Exit.signIn, "access_denied", "the sign-in was denied in the browser");
    }
    failures = [];
    if (fields.error === "slow_down") [interval, stretch] = [interval + SLOW_DOWN_S, stretch + MARGIN];
    interval = Math.max(interval, seconds(fields.interval, 0));
    return false;
  });
  if (!approval) throw expired(failures.at(-1));
  return approval;
}

/** These requests are safe to lose, so only what went wrong matters, and not that the outcome is unknown. */
const causeOf = (error: unknown): CliError =>
  toCliError(failedWith(error, Exit.unknownOutcome) ? error.cause : error);

function isUnfinished(answer: unknown): boolean {
  return /^(authorization_pending|slow_down|access_denied|expired_token)$/.test(
    String(asRecord(answer).error),
  );
}

/** While polls fail, nobody knows whether the code was approved. */
function expired(failure: CliError | undefined): CliError {
  const fix = "run the same login again";
  if (failure) return failure.with({ message: `the sign-in could not be finished: ${failure.message}`, fix });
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
    .json({ ...route("login.complete"), body }, SignInRecord)
    .catch(fixIfUnknown("run the same login again"));
}
