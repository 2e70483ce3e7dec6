import { gzipSync } from "node:zlib";
import type { MiddlewareHandler } from "hono";
import type { Platform } from "../platform.ts";

/** Under the quirk, compresses every answer that has a body, whatever the request accepts. */
export function gzip(platform: Platform): MiddlewareHandler {
  return async (call, next) => {
    await next();
    if (!platform.has("gzip") || !call.res.body) return;
    call.res = new Response(gzipSync(await call.res.arrayBuffer()), call.res);
    call.res.headers.set("Content-Encoding", "gzip");
  };
}
