/**
 * Node 20 optimises WebAssembly in the background and waits for that at exit, which adds 150 ms to a
 * command that is already done. Call this last before compiling any: a changed flag makes V8 refuse
 * its cached bytecode for whatever is loaded afterwards.
 */
export async function skipWasmOptimiser(): Promise<void> {
  if (process.versions.node.startsWith("20.")) (await import("node:v8")).setFlagsFromString("--liftoff-only");
}
