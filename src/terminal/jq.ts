import { runInNewContext } from "node:vm";
import { CliError, Exit, interruption, reasonOf, systemCode, usageError } from "../errors.ts";
import { skipWasmOptimiser } from "../system.ts";
import { inertJson, inertText } from "./inert.ts";

/** JSON texts in, one result a line out; strings come without quotes. */
export type Filter = (json: string) => string;

/** Fails now on an expression that does not compile, before any request is sent. */
export async function compileJq(expression: string): Promise<Filter> {
  const { loadJq } = await import("jq-wasm");
  await skipWasmOptimiser();
  const jq = await loadJq();
  const run = (json: string): { stdout: string; problem?: string } => {
    try {
      // The space keeps a leading minus from being read as a flag.
      const evaluate = () => jq.raw(json, ` ${expression}`, ["-c"]);
      // Signal handlers cannot run during a call that never returns; `vm` can end one.
      const result: ReturnType<typeof evaluate> = runInNewContext(
        "evaluate()",
        { evaluate },
        { breakOnSigint: true },
      );
      const failed = result.exitCode !== 0 || /^jq: error/m.test(result.stderr);
      const problem = result.stderr.split("\n")[0]?.replace(/^jq: error( \(.*?\))?: |:$/g, "");
      return { stdout: result.stdout, problem: failed ? problem || `exit ${result.exitCode}` : undefined };
    } catch (error) {
      if (systemCode(error) === "ERR_SCRIPT_EXECUTION_INTERRUPTED") throw interruption();
      return { stdout: "", problem: reasonOf(error) };
    }
  };

  const { problem } = run("");
  if (problem) throw usageError(`--jq does not compile: ${problem}`);
  return (json) => {
    const { stdout, problem } = run(json);
    if (problem) throw new CliError(Exit.failure, "jq_failed", `--jq failed: ${problem}`);
    const results = stdout.split("\n").filter(Boolean);
    return results
      .map((line) => `${line[0] === '"' ? inertText(JSON.parse(line)) : inertJson(line)}\n`)
      .join("");
  };
}
