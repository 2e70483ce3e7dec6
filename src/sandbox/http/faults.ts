import { createHash } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import type { Platform } from "../platform.ts";

const FAULTS = ["429", "502", "dropped before acting", "dropped after acting", "landing late"] as const;
const LATEST_LANDING_MS = 12_000;

/** Fails a share of the requests, in each way that a network does. */
export function faults(platform: Platform, rate: number): MiddlewareHandler<{ Bindings: HttpBindings }> {
  return async (call, next) => {
    // Drawn from the request and its repeat count, so the order of parallel requests makes no difference.
    const request = `${call.req.method} ${call.req.url.replace(/^\w+:\/\/[^/]+/, "")}`;
    const hash = createHash("sha256")
      .update(`${platform.options.seed ?? 1} ${request} ${platform.count(request)}`)
      .digest();
    const draw = (index: number): number => hash.readUInt32BE(index * 4) / 2 ** 32;
    if (draw(0) >= rate) return next();

    const fault = FAULTS[Math.floor(draw(1) * FAULTS.length)];
    if (fault === "429") return call.json({ detail: "Too many requests" }, 429, { "Retry-After": "1" });
    if (fault === "502") return call.html("<html><body><h1>502 Bad Gateway</h1></body></html>", 502);
    await call.req.text();
    if (fault === "dropped after acting") await next();
    call.env.incoming.socket.destroy();
    if (fault === "landing late") {
      await new Promise<void>((resolve) => platform.later(draw(2) * LATEST_LANDING_MS, resolve));
      await next();
    }
    return call.body(null);
  };
}
