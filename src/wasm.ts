import { setFlagsFromString } from "node:v8";

declare const WebAssembly: { Module: new () => object; instantiate(): Promise<unknown> } | undefined;

const BUDGET = { usual: 1_800_000, most: 2 ** 31 - 1 };

/**
 * Node 20 optimises WebAssembly in the background and waits for that at exit, which adds 150 ms to a command
 * that is already done. So a module gets the highest budget of work before it is optimised. V8 refuses all
 * cached bytecode while a flag is changed, so that lasts only while a module is compiled.
 */
export function deferWasmOptimiser(): void {
  if (
    !process.versions.node.startsWith("20.") ||
    typeof WebAssembly === "undefined" ||
    Object.isFrozen(WebAssembly)
  )
    return;
  const setBudget = (budget: number): void => setFlagsFromString(`--wasm-tiering-budget=${budget}`);

  WebAssembly.Module = new Proxy(WebAssembly.Module, {
    construct(target, args) {
      setBudget(BUDGET.most);
      try {
        return Reflect.construct(target, args);
      } finally {
        setBudget(BUDGET.usual);
      }
    },
  });
  WebAssembly.instantiate = new Proxy(WebAssembly.instantiate, {
    apply(target, self, args) {
      setBudget(BUDGET.most);
      const instance: Promise<unknown> = Reflect.apply(target, self, args);
      return instance.finally(() => setBudget(BUDGET.usual));
    },
  });
}
