import { readCommandLine } from "./cli/command-line.ts";
import type { Context } from "./cli/context.ts";
import { Exit, toCliError } from "./errors.ts";
import type { System } from "./system.ts";
import { TREE } from "./tree.ts";

/** Parses a command line, runs it, reports any failure and returns the exit code. */
export async function run(argv: string[], system: System, tree = TREE): Promise<number> {
  let context: Context | undefined;
  try {
    if (argv[0] === "__complete") {
      await (await import("./cli/completion/answer.ts")).answerTab(system, tree);
      return Exit.ok;
    }
    const line = await readCommandLine(argv, tree, { now: system.clock.now(), env: system.env });
    if ("page" in line) {
      system.show(line.page);
      return Exit.ok;
    }
    context = await (await import("./cli/context.ts")).Context.open(system, line);
    const exit = await context.run();
    context.out.finish();
    return exit ?? Exit.ok;
  } catch (thrown) {
    const error = toCliError(thrown);
    const say = context?.say ?? (await (await import("./terminal/messages.ts")).Messages.open(system.stderr));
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
