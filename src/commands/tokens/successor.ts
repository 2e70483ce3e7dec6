import * as v from "valibot";
import { TOKEN_TYPES, type Token, type TokenRequest } from "../../api/tokens.ts";
import { expiryState } from "../../auth/expiry.ts";
import { CliError, Exit } from "../../errors.ts";
import { reflects } from "../../http/read-back.ts";
import { mismatch } from "../../input/mismatch.ts";
import { DAY_MS, parseIso, timeOf } from "../../input/time.ts";

/** A lifetime can be off by this much, since the platform reads its clock separately for the start and the end. */
const SLACK_MS = 5 * 60_000;

const time = v.pipe(
  v.string(),
  v.check((text) => parseIso(text) !== undefined),
);

/** All that a token is made from. Left out, a field would get the platform's default, which may allow more. */
const Known = v.looseObject({
  type: v.picklist(TOKEN_TYPES),
  name: v.string(),
  scopes: v.array(v.string()),
  rbac_scopes: v.nullish(v.array(v.object({ type: v.string(), value: v.string() }))),
  expires_at: v.nullable(time),
});

/** The request for a token with the name, type, scopes, limits and lifetime of another. */
export function successorOf(old: Token, now: number): TokenRequest {
  const lifetime = lifetimeOf(old);
  if (!v.is(Known, old) || !(lifetime > 0)) {
    const why = mismatch(Known, old) ?? "its lifetime cannot be worked out";
    throw new CliError(Exit.failure, "bad_response", `the token ${old.id} cannot be copied: ${why}`, {
      fix: "make its successor with `pentestctl tokens create`",
    });
  }
  const days = Math.round(lifetime / DAY_MS);
  const isInDays = days > 0 && Math.abs(days * DAY_MS - lifetime) <= SLACK_MS;
  const { type, name, scopes, rbac_scopes: limits } = old;
  return {
    type,
    name,
    scopes,
    rbac_scopes: limits?.length
      ? limits.map((limit) => ({ type: limit.type, value: limit.value }))
      : undefined,
    expires_in_days: isInDays ? days : undefined,
    expires_at: isInDays || lifetime === Infinity ? undefined : new Date(now + lifetime).toISOString(),
  };
}

export const isValid = ({ revoked_at, expires_at }: Token, now: number): boolean =>
  !revoked_at && expiryState(expires_at, now) !== "expired";

export const madeAt = ({ created_at }: Token): number => timeOf(created_at) ?? 0;

/** The platform does not link a rotation's tokens, so this is a valid one with the same settings that is not older. */
export function successorAmong(all: Token[], old: Token, now: number): Token | undefined {
  const isCopy = (one: Token): boolean => one.name === old.name && differences(old, one).length === 0;
  return all.find(
    (one) => one.id !== old.id && isCopy(one) && isValid(one, now) && madeAt(one) >= madeAt(old),
  );
}

/** What a new token does not share with the old, as far as its record tells. */
export function differences(old: Token, made: Partial<Token>): string[] {
  const limitsOf = ({ rbac_scopes }: Partial<Token>): string[] =>
    [rbac_scopes ?? []].flat().map((limit) => JSON.stringify(limit, ["type", "value"]));
  const differs = {
    type: "type" in made && made.type !== old.type,
    scopes: "scopes" in made && !reflects(made, { scopes: old.scopes }),
    limits: "rbac_scopes" in made && !reflects({ limits: limitsOf(made) }, { limits: limitsOf(old) }),
    lifetime: "expires_at" in made && Math.abs(lifetimeOf(made) - lifetimeOf(old)) > 2 * SLACK_MS,
  };
  return Object.entries(differs).flatMap(([name, isOther]) => (isOther ? name : []));
}

/** Infinite for a token that never expires, and NaN where its record does not tell. */
function lifetimeOf({ created_at, expires_at }: Partial<Token>): number {
  return expires_at === null
    ? Infinity
    : (timeOf(expires_at) ?? Number.NaN) - (timeOf(created_at) ?? Number.NaN);
}
