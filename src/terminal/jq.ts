import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { type Jq, loadJq } from "jq-wasm";
import { CliError, Exit, interruption, reasonOf, systemCode, usageError } from "../errors.ts";
import { inertJson, inertText } from "./inert.ts";

declare const WebAssembly: { Module: new (bytes: Buffer) => object };

/** Takes JSON texts, one on each line, and returns one result on each line. Strings lose their quotes. */
export type Filter = (json: string) => string;

/** Loads jq, and fails with a usage error if the expression does not compile. */
export async function compileJq(expression: string): Promise<Filter> {
  // jq-wasm would compile it asynchronously, which `deferWasmOptimiser` does not cover.
  const wasmModule = new WebAssembly.Module(readFileSync(require.resolve("jq-wasm/jq.wasm")));
  const jq = await loadJq({ wasmModule });
  const { problem } = evaluate(jq, expression, "");
  if (problem) throw usageError(`--jq does not compile: ${problem}`);
  return (json) => {
    const { results, problem } = evaluate(jq, expression, json);
    if (problem) throw new CliError(Exit.failure, "jq_failed", `--jq failed: ${problem}`);
    return results
      .map((line) => `${line[0] === '"' ? inertText(JSON.parse(line)) : inertJson(line)}\n`)
      .join("");
  };
}

/** jq refuses a lone surrogate, as in a title that was cut inside an emoji. Our JSON escapes no other surrogates. */
const withoutLoneSurrogates = (json: string): string =>
  json.replace(/\\(\\|ud[89a-f]..)/g, (escaped) => (escaped.length > 2 ? "\uFFFD" : escaped));

/** Each result is one line of JSON. */
function evaluate(jq: Jq, expression: string, json: string): { results: string[]; problem?: string } {
  try {
    // The space keeps a leading minus from being read as a flag.
    const run = () => jq.raw(withoutLoneSurrogates(json), ` ${expression}`, ["-c"]);
    // Signal handlers cannot run during a call that never returns, but `vm` can end one on Ctrl-C.
    const result: ReturnType<typeof run> = runInNewContext("run()", { run }, { breakOnSigint: true });
    const failed = result.exitCode !== 0 || /^jq: error/m.test(result.stderr);
    const problem = result.stderr.split("\n")[0]?.replace(/^jq: error( \(.*?\))?: |:$/g, "");
    const results = result.stdout.split("\n").filter(Boolean);
    return { results, problem: failed ? problem || `exit ${result.exitCode}` : undefined };
  } catch (error) {
    if (systemCode(error) === "ERR_SCRIPT_EXECUTION_INTERRUPTED") throw interruption();
    const problem = reasonOf(error).replace(/^Aborted.*/s, "jq ran out of its 256 MiB of memory");
    return { results: [], problem };
  }
}
