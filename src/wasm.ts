import { setFlagsFromString } from "node:v8";

declare const WebAssembly: { Module: new () => object } | undefined;

/** How much of a function V8 runs before it optimises it. `node --v8-options` gives the default. */
const BUDGET = { default: 1_800_000, highest: 2 ** 31 - 1 };

/**
 * Node 20 optimises WebAssembly (undici's parser, and jq) in the background and waits for that at exit, which
 * adds about 100 ms to a finished command. So each module is compiled with the highest budget. The flag is
 * put back at once, since V8 refuses all cached bytecode while it is changed.
 */
export function deferWasmOptimiser(): void {
  const isNode20 = process.versions.node.startsWith("20.");
  if (!isNode20 || typeof WebAssembly === "undefined" || Object.isFrozen(WebAssembly)) return;
  WebAssembly.Module = new Proxy(WebAssembly.Module, {
    construct(target, args) {
      setFlagsFromString(`--wasm-tiering-budget=${BUDGET.highest}`);
      try {
        return Reflect.construct(target, args);
      } finally {
        setFlagsFromString(`--wasm-tiering-budget=${BUDGET.default}`);
      }
    },
  });
}
