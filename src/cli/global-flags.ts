import { FORMATS } from "../terminal/formats.ts";
import * as flag from "./flags.ts";

/** These work before or after any command. */
export const GLOBAL_FLAGS = {
  baseUrl: flag.text("url", "The platform [PENTESTCTL_BASE_URL]"),
  account: {
    ...flag.text("name", "The stored sign-in to use [PENTESTCTL_ACCOUNT]"),
    completion: "account" as const,
  },
  tokenFile: flag.file("Use the API token in this file, for this run [PENTESTCTL_TOKEN]"),
  workspace: flag.id("id", "The workspace that this run must be in [PENTESTCTL_WORKSPACE]"),
  headerPrefix: flag.text(
    "prefix",
    "Of the platform's headers (default: X-Service) [PENTESTCTL_HEADER_PREFIX]",
  ),
  format: flag.choice("format", "How to print results", FORMATS),
  json: flag.toggle("Short for --format json"),
  jq: flag.text("expression", "Filter the JSON; strings are printed without quotes"),
  bom: flag.toggle("Start CSV with a byte-order mark, which Excel needs for text that is not ASCII"),
  timeout: flag.withDefault(
    flag.durationIn("s", "Time limit of each request, such as 2m; a bare number is seconds", 0.001, 86_400),
    30,
  ),
  concurrency: flag.withDefault(flag.integer("n", "Requests in flight", 1, 64), 8),
  noInput: flag.toggle("Never ask [CI]"),
  noColor: flag.toggle("No colour [NO_COLOR]"),
  debug: flag.toggle("Trace requests on stderr, with secrets masked [PENTESTCTL_DEBUG]"),
};

export type Globals = flag.Parsed<typeof GLOBAL_FLAGS>;
