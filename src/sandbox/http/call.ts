import type { Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Token, Workspace } from "../model.ts";
import type { Platform } from "../platform.ts";

type Variables = { platform: Platform; token: Token; workspace: Workspace };

export type App = Hono<{ Variables: Variables }>;
export type Call = Context<{ Variables: Variables }>;
export type Routes = (app: App, platform: Platform) => void;

/** Ends the request with an `ErrorResponse`. */
export function refuse(status: ContentfulStatusCode, detail: string, more: object = {}): never {
  throw new HTTPException(status, { res: Response.json({ detail, ...more }, { status }) });
}

export function found<T>(record: T | undefined, what: string): T {
  return record ?? refuse(404, `${what} not found`);
}

/** A record as the API shows it. `meta` is the sandbox's own bookkeeping. */
export function withoutMeta<T extends object>(record: T): Omit<T, "meta"> {
  const { meta: _, ...fields } = record as T & { meta?: unknown };
  return fields;
}

/** Runs one item of a bulk request. A refusal comes back as `error`, so that the other items still run. */
export async function settled<T>(work: () => T | Promise<T>): Promise<{ value?: T; error: string | null }> {
  try {
    return { value: await work(), error: null };
  } catch (error) {
    if (!(error instanceof HTTPException)) throw error;
    const { detail } = (await error.getResponse().json()) as { detail?: string };
    return { error: detail ?? `Refused with status ${error.status}` };
  }
}
