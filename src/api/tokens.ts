import * as v from "valibot";
import { Exit, failedWith } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { settle } from "../http/read-back.ts";
import { type Issued, shown } from "../http/response.ts";
import { asRecord } from "../input/json.ts";
import { route } from "./operations.ts";
import { listRecords, PlainRecord } from "./records.ts";

export const TOKEN_TYPES = ["personal", "service"] as const;

export type Token = PlainRecord;

export interface TokenRequest {
  type: (typeof TOKEN_TYPES)[number];
  name: string;
  scopes?: string[];
  expires_in_days?: number;
  expires_at?: string;
  rbac_scopes?: { type: string; value: string }[];
}

/** Revoked and expired tokens stay in the list. */
export function listTokens(api: Api, type?: TokenRequest["type"]): Promise<Token[]> {
  return listRecords(api, route("tokens.list"), PlainRecord, { type });
}

export async function createToken(api: Api, body: TokenRequest): Promise<Issued> {
  const schema = v.looseObject({ token: v.pipe(v.string(), v.nonEmpty()), token_record: shown });
  const { token, token_record } = await api.json({ ...route("tokens.create"), body }, schema);
  return { record: asRecord(token_record), secret: token };
}

export async function revokeToken(
  api: Api,
  id: string,
  { known, isOwn }: { known?: Token; isOwn: boolean },
): Promise<void> {
  const isRevoked = async (reader: Api): Promise<boolean> => {
    try {
      return (await listTokens(reader)).some((token) => token.id === id && token.revoked_at);
    } catch (error) {
      // A token that has revoked itself can no longer ask.
      if (isOwn && failedWith(error, Exit.signIn) && error.details.status === 401) return true;
      throw error;
    }
  };
  const effect = { read: isRevoked, shows: Boolean, before: known && !!known.revoked_at };
  await settle(api, route("tokens.delete", id), effect);
}
