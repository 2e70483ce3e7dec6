import { basename, join } from "node:path";
import type { Finding } from "../../api/findings.ts";
import type { Context } from "../../cli/context.ts";
import { runChild } from "../../cli/steps/child.ts";
import { CliError, Exit, usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { shellWords } from "../../input/shell-words.ts";
import { framesOf } from "./views.ts";
import { placeOf, WorkTree } from "./work-tree.ts";

/** How editors are told a line. Any other takes `+LINE FILE`, as vi, nano and Emacs do. */
const AT_LINE: [editors: RegExp, words: (file: string, line: number) => string[]][] = [
  [/^(code|code-insiders|codium|cursor|windsurf)$/, (file, line) => ["--goto", `${file}:${line}`]],
  [/^(subl|zed|hx)$/, (file, line) => [`${file}:${line}`]],
  [
    /^(idea|webstorm|pycharm|goland|phpstorm|rubymine|clion|rider|mate|kate)(64)?$/,
    (file, line) => ["--line", `${line}`, file],
  ],
  [/^notepad$/, (file) => [file]],
];

/** The command line that opens a finding's file at the flawed line. `name` stands for the finding in an error. */
export async function editorLine(
  { system }: Context,
  api: Api,
  finding: Finding,
  name: string,
): Promise<string[]> {
  const tree = await placeOf(finding, api, system);
  const [frame] = framesOf(finding, tree);
  if (!frame?.path || !(tree instanceof WorkTree) || frame.absence) {
    const why = frame?.path ? frame.absence : "it names no file";
    throw new CliError(Exit.failure, "no_file", `cannot open the code of ${name}: ${why}`);
  }
  // The path is absolute, so that no editor can take it for an option.
  const [file, line, { env }] = [join(tree.root, frame.path), frame.line ?? 1, system];
  const [program, ...own] = shellWords(env.VISUAL || env.EDITOR || "");
  if (!program) throw usageError("no editor is set", "set VISUAL or EDITOR, as in: export EDITOR=vim");
  const editor = basename(program)
    .replace(/\.(exe|cmd|sh)$/i, "")
    .toLowerCase();
  const words = AT_LINE.find(([editors]) => editors.test(editor))?.[1](file, line) ?? [`+${line}`, file];
  return [program, ...own, ...words];
}

export async function runEditor(context: Context, line: string[]): Promise<void> {
  const exit = await runChild(context, line, context.system.env);
  if (exit !== 0)
    throw new CliError(Exit.failure, "editor_failed", `${line[0]} ended with the exit code ${exit}`);
}
