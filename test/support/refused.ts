import { expect } from "vitest";

/** For `toMatchObject`. Any typo in a test's command line is exit 2 as well, so the cause must be named. */
export const refused = (cause) => ({
  code: 2,
  stderr: cause instanceof RegExp ? expect.stringMatching(cause) : expect.stringContaining(cause),
});
