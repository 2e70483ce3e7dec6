import { setImmediate } from "node:timers/promises";

/** For long synchronous work to await often, so that Ctrl-C is heard and progress is drawn. */
export function pauses(): () => Promise<void> {
  let last = performance.now();
  return async () => {
    if (performance.now() - last < 10) return;
    await setImmediate();
    last = performance.now();
  };
}
