import { readFileSync, statSync } from "node:fs";
import { secretLimit } from "../input/secret.ts";
import { decodeText } from "../input/text.ts";

/** Whether a secret can be the one that `secret_prefix` describes. The prefix may end in dots or stars. */
export function matchesPrefix(secret: string, prefix: unknown): boolean {
  return typeof prefix !== "string" || secret.startsWith(prefix.replace(/(\.{2,}|[…*•]).*$/, ""));
}

/** Whether a file holds the secret that starts with `prefix`. Unset if there is no file, or the prefix is too short to tell. */
export function savedSecret(path: string, prefix: unknown): "current" | "outdated" | undefined {
  if (typeof prefix !== "string" || !/^[a-z]+_[\w-]{4}/.test(prefix)) return undefined;
  try {
    if (statSync(path).size > secretLimit("").maxBytes) return "outdated";
    return matchesPrefix(decodeText(readFileSync(path)).trim(), prefix) ? "current" : "outdated";
  } catch {
    return undefined;
  }
}
