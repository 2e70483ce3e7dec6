import { FORMAT_NAMES } from "../terminal/formats.ts";
import * as flag from "./flags.ts";

/** These work before or after any command. */
export const GLOBAL_FLAGS = {
  ...flag.section("Who is calling", {
    baseUrl: flag.text("url", "The address of the platform", { variable: "PENTESTCTL_BASE_URL" }),
    account: flag.text("name", "The stored sign-in to use", {
      variable: "PENTESTCTL_ACCOUNT",
      completes: "account",
    }),
    tokenFile: flag.file("Use the API token in this file, for this run"),
    workspace: flag.id("id", "Fail unless the token is in this workspace", {
      variable: "PENTESTCTL_WORKSPACE",
      completes: "workspace",
    }),
    noWorkspace: flag.toggle("Act in whichever workspace the token is in, whatever a pin says"),
    headerPrefix: flag.text("prefix", "The prefix of the platform's HTTP headers (default: X-Service)", {
      variable: "PENTESTCTL_HEADER_PREFIX",
    }),
  }),
  ...flag.section("Certificates (login remembers them; give none in place of a file to drop one)", {
    caFile: flag.file("Also trust the certificate authorities in this file", {
      variable: "PENTESTCTL_CA_FILE",
    }),
    clientCert: flag.file("The client certificate to show to the platform, in PEM", {
      variable: "PENTESTCTL_CLIENT_CERT",
    }),
    clientKey: flag.file("Its private key, if that is not in the same file", {
      variable: "PENTESTCTL_CLIENT_KEY",
    }),
  }),
  ...flag.section("What it may do", {
    readOnly: flag.toggle(
      "Change nothing: refuse every command that writes, spends credits or prints a stored secret",
      {
        variable: "PENTESTCTL_READ_ONLY",
      },
    ),
    elevate: flag.toggle(
      "Add the scopes that this command lacks, and take them away when it ends. Scopes belong to the sign-in, " +
        "so your other terminals have them too until then",
    ),
  }),
  ...flag.section("Output", {
    format: flag.choice("format", "How to print results", FORMAT_NAMES),
    json: flag.toggle("Short for --format json"),
    jq: flag.text("expression", "Filter the JSON with jq; strings are printed without quotes"),
    columns: flag.repeated("name,...", "Print only these columns, by header or by JSON field"),
    bom: flag.toggle("Start CSV with a byte-order mark, which Excel needs for text that is not ASCII"),
    noColor: flag.toggle("Print without colour", { variable: "NO_COLOR" }),
  }),
  ...flag.section("Running", {
    timeout: flag.withDefault(
      flag.durationIn(
        "s",
        "The time limit of each request, such as 2m; a bare number is seconds. If left out, a write or a download gets 120 s",
        0.001,
        86_400,
      ),
      30,
    ),
    concurrency: flag.withDefault(flag.integer("How many requests may be under way at once", 1, 64), 8),
    noInput: flag.toggle("Never ask a question", { variable: "CI" }),
    debug: flag.toggle("Trace requests on stderr, with secrets masked", { variable: "PENTESTCTL_DEBUG" }),
  }),
};

export type Globals = flag.Parsed<typeof GLOBAL_FLAGS>;

export const TLS_KEYS = ["caFile", "clientCert", "clientKey"] as const;

/** The global flags that say who is calling. */
export const CALLER_KEYS = [
  "baseUrl",
  "account",
  "tokenFile",
  "workspace",
  "headerPrefix",
  ...TLS_KEYS,
] as const;

/** These show a page in place of running a command. */
export const PAGE_FLAGS = flag.section("Running", {
  help: flag.toggle("Show help", { short: "-h" }),
  version: flag.toggle("Print the version"),
});
