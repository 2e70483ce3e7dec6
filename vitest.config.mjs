import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** The tests that spawn programs take longest. Started last, they would leave the other workers idle. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = ({ moduleId }) => Number(moduleId.includes("/e2e/"));
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    // These only end a test that hangs; no test asserts on time.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    isolate: false,
    // Fewer collections of the short-lived objects that thousands of sandboxes make.
    execArgv: ["--max-semi-space-size=64"],
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
    // A report, not a gate. What a test runs as a program of its own is not counted.
    coverage: { include: ["src/**/*.ts"], reporter: ["text-summary", "html"], reportOnFailure: true },
  },
});
