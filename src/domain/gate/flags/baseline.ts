import { existsSync } from "node:fs";
import { getScan, type Scan } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { CliError, Exit, isGone, toCliError, usageError } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { expandHome } from "../../../input/path.ts";
import { isLink, parseReference } from "../../../input/reference.ts";
import { unwrapPasted } from "../../../input/text.ts";
import { isBefore } from "../../scans/related.ts";
import { requireCompleted } from "../../scans/results.ts";
import type { Baseline } from "../baseline.ts";
import { parseBaseline } from "../baseline-file.ts";

const RERUN = "a rerun would pass on the very findings that failed the first run";
const HOW = "name an earlier scan that you have reviewed, or a file from `pentestctl scans baseline`";

/** A scan's id has no dot or slash, so with one of those a missing file is reported as a file. */
const isFile = (typed: string): boolean => !isLink(typed) && (/[./\\]/.test(typed) || existsSync(typed));

export const baselineFlag = flag.single(
  "scan|file",
  "Fail only on what is new, compared with this earlier scan or this file from `scans baseline`",
  (typed, name, { env }) => {
    const text = unwrapPasted(typed);
    if (/^(latest|previous)$/i.test(text)) throw usageError(`${name} cannot be ${text}: ${RERUN}`, HOW);
    return expandHome(text, env);
  },
  {
    completes: "file",
    scopes: [{ scope: "scans:read", when: "with a scan as --baseline", onlyFor: (typed) => !isFile(typed) }],
    operations: ["scans.get", "findings.history"],
  },
);

/** Anything that is wrong with it is an error, and never an empty baseline. */
export async function openBaseline(context: Context, api: Api, typed: string): Promise<Baseline> {
  if (isFile(typed)) {
    const bytes = await context.read(typed, { what: "the baseline", maxBytes: 64 * 2 ** 20 });
    return { path: typed, file: parseBaseline(bytes, typed) };
  }
  const scan = await getScan(api, parseReference(typed, "scan")).catch((error: unknown) => {
    if (!isGone(error)) throw error;
    throw toCliError(error).with({ message: `--baseline names no scan and no file: ${typed}` });
  });
  requireCompleted(scan, "a baseline");
  return { scan };
}

export function requireEarlier(baseline: Baseline | undefined, gated: Scan): void {
  if (!baseline || !("scan" in baseline) || isBefore(baseline.scan, gated)) return;
  const which = baseline.scan.id === gated.id ? "the gated scan itself" : "not from before the gated scan";
  const message = `--baseline ${baseline.scan.id} is ${which}: ${RERUN}`;
  throw new CliError(Exit.usage, "baseline_not_earlier", message, { fix: HOW });
}
