// The source requires it, which fails while the spinner is importing it. In the built program they are two copies.
import "string-width";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";

// No test may reach a real platform, whatever the shell that runs them has exported.
for (const name of Object.keys(process.env)) {
  if (/^PENTESTCTL_/i.test(name)) delete process.env[name];
}

fc.configureGlobal({ seed: 20260301, numRuns: 300 });

// A command that runs in this process takes a relative path from here, which must not be the checkout.
const checkout = process.cwd();
const scratch = mkdtempSync(join(tmpdir(), "pentestctl-cwd-"));
process.chdir(scratch);
afterAll(() => {
  process.chdir(checkout);
  rmSync(scratch, { recursive: true, force: true });
});
