import { parseHeaderPrefix } from "../../auth/config.ts";
import { cannotListen } from "../../errors.ts";
import { parseNumber } from "../../input/values.ts";
import type { Sandbox } from "../../sandbox/server.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";

export const SANDBOX_FLAGS = {
  port: flag.integer("n", "The port on 127.0.0.1; 0 takes a free one", 0, 65_535),
  role: flag.withDefault(
    flag.choice("role", "Your role in the first workspace", ["viewer", "analyst", "admin"]),
    "admin",
  ),
  plan: flag.withDefault(
    flag.choice("plan", "That workspace's plan", ["free", "pro", "enterprise"]),
    "enterprise",
  ),
  findings: flag.integer("n", "Replace the samples with this many open findings", 0, 200_000),
  latency: flag.integer("ms", "Delay every API answer", 0, 600_000),
  duplicates: flag.toggle("Send every delivery twice"),
  resendSameId: flag.toggle("Let a resent delivery keep the id in its body"),
  failRate: flag.single("share", "Fail this share of API requests, such as 0.1", (typed, name) =>
    parseNumber(typed, name, 0, 1),
  ),
  seed: flag.integer("n", "Picks which requests fail", 0, 2 ** 32),
  speed: flag.single("factor", "Run pentests and retry deliveries this many times faster", (typed, name) =>
    parseNumber(typed, name, 0.01, 1000),
  ),
};

export const SIMULATION = "This is a local simulation: it scans nothing and reaches no Jira or Linear.";

export async function openSandbox(
  context: Context,
  input: flag.Parsed<typeof SANDBOX_FLAGS>,
  defaultPort: number,
): Promise<Sandbox> {
  const { startSandbox } = await import("../../sandbox/server.ts");
  const { port = defaultPort, latency, ...options } = input;
  const { headerPrefix } = context.globals;
  const prefix = headerPrefix && parseHeaderPrefix(headerPrefix);
  try {
    return await startSandbox({
      ...options,
      port,
      latencyMs: latency,
      headerPrefix: prefix,
      clock: context.clock,
    });
  } catch (error) {
    throw cannotListen(`127.0.0.1:${port}`, error);
  }
}
