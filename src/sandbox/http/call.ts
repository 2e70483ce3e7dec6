import type { Context, Hono, MiddlewareHandler } from "hono";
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

/** Middleware that lets a request through unless `require` refuses it. */
export const guard =
  (require: (call: Call) => void): MiddlewareHandler =>
  async (call, next) => {
    require(call);
    await next();
  };

/** A record without the sandbox's own bookkeeping. */
export function outward<T extends object>(record: T): Omit<T, "meta"> {
  const { meta: _, ...fields } = record as T & { meta?: unknown };
  return fields;
}
