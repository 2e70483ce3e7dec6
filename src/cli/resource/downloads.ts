import { usageError } from "../../errors.ts";
import { type FileKind, fileCheck, isBinary } from "../../features/downloads.ts";
import type { Command } from "../command.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";
import { download, outputFlag } from "../steps/download.ts";
import { ORDINARY_FILE, proveSavable } from "../steps/saving.ts";
import { sentAs } from "./fields.ts";
import { type Call, declared, prepare, type RequestSpec } from "./request.ts";

export interface DownloadSpec extends RequestSpec {
  /** What must come, so that an error page is never saved in its place. */
  kind: FileKind | ((call: Call) => FileKind);
  /** The file is meant for other people and tools, so it is not kept private. */
  isShared?: boolean;
  /** For a download that uses something up, which makes it a command that spends. */
  question?(call: Call): string;
}

/** The platform's default is not published, so a format is always named. */
export const SBOM_FORMAT = sentAs(
  "format",
  flag.withDefault(flag.choice("format", "The standard that it follows", ["cyclonedx", "spdx"]), "cyclonedx"),
);

/** A command that streams a file. */
export function downloading(spec: DownloadSpec): Command {
  const { question, isShared } = spec;
  return {
    ...declared(spec, { output: outputFlag, ...(question && { yes: flag.yes }) }),
    effect: question ? "spend" : "read",
    async run(context, input) {
      const { output, yes = true } = input as { output?: string; yes?: boolean };
      await requirePlace(context, output);
      context.ask.requireConsent(yes, `\`${context.invocation.path}\``);
      const call = await prepare(context, spec);
      const kind = typeof spec.kind === "string" ? spec.kind : spec.kind(call);
      if (isBinary(kind) && (output ?? "-") === "-" && context.system.stdout.isTTY) {
        throw usageError("a terminal cannot show this file", "add --output FILE");
      }
      if (question) await context.ask.consent(yes, question(call));
      const request = { ...call.request, headers: { accept: "*/*" } };
      const mode = isShared ? ORDINARY_FILE : undefined;
      await download(context, call.api, request, { output, mode, check: await fileCheck(kind) });
    },
  };
}

async function requirePlace({ out, globals }: Context, output: string | undefined): Promise<void> {
  if (globals.jq || (out.isFormatChosen && !(output && out.isJson))) {
    const message = "a download is saved as it came, without --json, --jq, --format or --columns";
    throw usageError(message, "leave that out; where the platform has several formats, --as chooses one");
  }
  if (output && output !== "-") await proveSavable(output);
}
