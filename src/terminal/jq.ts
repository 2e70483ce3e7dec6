import { runInNewContext } from "node:vm";
import { CliError, Exit, interruption, reasonOf, systemCode, usageError } from "../errors.ts";
import { parseJson, toJsonText } from "../input/json.ts";
import { inertJson, inertText } from "./inert.ts";
import { followPath, readPath } from "./jq-path.ts";

/** JSON texts in, one a line; one result a line out; strings come without quotes. */
export type Filter = (json: string) => string;

/** Each result is one line of JSON. */
type Program = (json: string) => { results: string[]; problem?: string };

/** Fails now on an expression that does not compile, before any request is sent. */
export async function compileJq(expression: string): Promise<Filter> {
  const run = pathProgram(expression) ?? (await jqProgram(expression));
  const { problem } = run("");
  if (problem) throw usageError(`--jq does not compile: ${problem}`);
  return (json) => {
    const { results, problem } = run(json);
    if (problem) throw new CliError(Exit.failure, "jq_failed", `--jq failed: ${problem}`);
    return results
      .map((line) => `${line[0] === '"' ? inertText(JSON.parse(line)) : inertJson(line)}\n`)
      .join("");
  };
}

/** Most expressions only pick a field, which is not worth the start of jq. */
function pathProgram(expression: string): Program | undefined {
  const path = readPath(expression);
  if (!path) return undefined;
  return (json) => {
    try {
      const inputs = json.split("\n").filter(Boolean).map(parseJson);
      return { results: followPath(path, inputs).map((value) => toJsonText(value)) };
    } catch (error) {
      return { results: [], problem: reasonOf(error) };
    }
  };
}

/** jq refuses half of a character, as in a title that was cut inside an emoji. Our JSON escapes only such halves. */
const withWholeCharacters = (json: string): string =>
  json.replace(/\\(\\|ud[89a-f]..)/g, (escaped) => (escaped.length > 2 ? "\uFFFD" : escaped));

async function jqProgram(expression: string): Promise<Program> {
  const jq = await (await import("jq-wasm")).loadJq();
  return (json) => {
    try {
      // The space keeps a leading minus from being read as a flag.
      const evaluate = () => jq.raw(withWholeCharacters(json), ` ${expression}`, ["-c"]);
      // Signal handlers cannot run during a call that never returns; `vm` can end one.
      const result: ReturnType<typeof evaluate> = runInNewContext(
        "evaluate()",
        { evaluate },
        { breakOnSigint: true },
      );
      const failed = result.exitCode !== 0 || /^jq: error/m.test(result.stderr);
      const problem = result.stderr.split("\n")[0]?.replace(/^jq: error( \(.*?\))?: |:$/g, "");
      const results = result.stdout.split("\n").filter(Boolean);
      return { results, problem: failed ? problem || `exit ${result.exitCode}` : undefined };
    } catch (error) {
      if (systemCode(error) === "ERR_SCRIPT_EXECUTION_INTERRUPTED") throw interruption();
      const problem = reasonOf(error).replace(/^Aborted.*/s, "jq ran out of its 256 MiB of memory");
      return { results: [], problem };
    }
  };
}
