import type { Context } from "./cli/context.ts";
import { parseCommandLine } from "./cli/parser.ts";
import { Exit, toCliError } from "./errors.ts";
import type { System } from "./system.ts";
import { TREE } from "./tree.ts";

/** Parses a command line, runs it, reports any failure and returns the exit code. */
export async function run(argv: string[], system: System): Promise<number> {
  let context: Context | undefined;
  try {
    const parsed = await parseCommandLine(argv, TREE, { now: system.clock.now(), env: system.env });
    if ("page" in parsed) {
      system.show(parsed.page);
      return Exit.ok;
    }
    context = await (await import("./cli/context.ts")).Context.open(system, parsed);
    return (await parsed.command.run(context, parsed.input)) ?? Exit.ok;
  } catch (thrown) {
    const error = toCliError(thrown);
    const say = context?.say ?? new (await import("./terminal/messages.ts")).Messages(system.stderr);
    if (error !== thrown && thrown instanceof Error && context?.settings.debug) say.note(`${thrown.stack}`);
    say.error(error, context?.out.isJson ?? asksForJson(argv));
    await say.flush();
    return error.exit;
  } finally {
    await context?.close();
  }
}

/** For a command line that did not parse, whose error a script still expects as JSON. */
function asksForJson(argv: string[]): boolean {
  return /(^| )--(json|jq|format[ =](nd)?json)\b/i.test(argv.join(" ").split(" -- ")[0] ?? "");
}
