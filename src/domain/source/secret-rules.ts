import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";

// What a secret looks like: secretlint's recommended rules, and ours for the common kinds that those lack.
// Each repetition has a bound, since an open one overflows the stack on a very long word.

export interface Secret {
  kind: string;
  start: number;
  end: number;
}

/** A comment must not switch the rules off, and Google's key files are left out whole. */
const SKIPPED_RULES = /-(filter-comments|gcp)$/;

const KINDS: Record<string, string> = {
  aws: "AWS key",
  privatekey: "private key",
  basicauth: "password in a URL",
  "database-connection-string": "password in a URL",
};

let reported: (Secret & { values: unknown[] })[] = [];

/** The rules are called directly, since secretlint's own runner sets them all up again for each file. */
const LIBRARY = rules
  .filter(({ meta }) => !SKIPPED_RULES.test(meta.id))
  .map((rule) => {
    const name = rule.meta.id.replace(/.*-rule-/, "");
    const context: SecretLintRuleContext = {
      sharedOptions: {},
      createTranslator: () => (id, data) => ({ message: "", messageId: String(id), data }),
      ignore() {},
      report({ message: { messageId, data }, range: [start, end] }) {
        // An account's number is no secret.
        if (messageId === "AWSAccountID") return;
        reported.push({
          kind: KINDS[name] ?? `${name} token`,
          start,
          end,
          values: Object.values(data ?? {}),
        });
      },
    };
    return rule.create(context, { enableIDScanRule: true });
  });

async function foundByLibrary(content: string, filePath: string): Promise<Secret[]> {
  const source = { content, filePath } as SecretLintSourceCode;
  const own: typeof reported = [];
  reported = own;
  await Promise.all(LIBRARY.map((rule) => rule.file?.(source)));
  return own.flatMap(({ kind, values, ...range }) => {
    // Some rules give a range of the right length that starts too early, and others a whole URL with the code after it.
    const length = range.end - range.start;
    const quoted = values.map(String).find((value) => value.length === length) ?? "";
    const start = Math.max(range.start, content.indexOf(quoted, range.start));
    const [first, last] = /^[\w+:]+:\/\/[^:/\s]+:([^@/\s]+)@/d.exec(quoted)?.indices?.[1] ?? [0, length];
    // A URL that the code joins from strings has an expression there, and no password.
    if (first > 0 && /^["'`]/.test(quoted.slice(first))) return [];
    return { kind, start: start + first, end: start + last };
  });
}

/** Tokens that start with their issuer's prefix. */
const PREFIXED: Record<string, RegExp> = {
  "Stripe key": /[sr]k_(?:live|test)_[A-Za-z\d]{24,8192}/,
  "webhook secret": /whsec_[\w+/=]{24,8192}/,
  "Google key": /AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{30,8192}/,
  "GitLab token": /gl(?:pat|dt|rt|ptt|cbt|oas)-[\w.-]{20,8192}/,
  JWT: /(?<!-)eyJ[\w-]{8,8192}\.eyJ[\w-]{8,8192}\.[\w-]{16,8192}/,
  "PyPI token": /pypi-AgE[\w-]{50,8192}/,
  "Vault token": /hv[sbr]\.[\w-]{24,8192}/,
  "Twilio key": /SK[\da-f]{32}\b/,
  "API token":
    /(?:hf|gsk|glsa|glc|ntn|figd|dckr_pat|do[opr]_v1|rubygems)_[\w+/-]{27,8192}|(?:dapi|key-)[\da-f]{32}\b/,
};
const PREFIXED_KINDS = Object.keys(PREFIXED);
const ANY_PREFIXED = new RegExp(
  `\\b(?:${Object.values(PREFIXED)
    .map(({ source }) => `(${source})`)
    .join("|")})`,
  "g",
);

const VALUE = String.raw`[\w+/.~-]{20,1024}={0,2}`;

/** What follows a name such as `secret` or `apiKey`. */
const named = (rest: string): RegExp =>
  new RegExp(
    `(?:secret|token|passw(?:or)?d|(?:api|access|auth|private|secret|signing)[_-]?key(?:_base)?|bearer(?= ))(?![a-z])${rest}`,
    "gi",
  );

/** Secrets that are known by what stands before them. Each is the end of its match. */
const INTRODUCED: [kind: string, pattern: RegExp, isReal?: (value: string) => boolean][] = [
  ["Azure key", /(?:Account|SharedAccess)Key=([A-Za-z\d+/]{40,8192}={0,2})/g],
  [
    "password in a URL",
    /:\/\/[\w.%-]{0,100}:([^\s@/"'`<>{}$]{8,200})(?=@[\w[])/g,
    (value) => switchesIn(value) > 0,
  ],
  // Right after its name, as in YAML or a shell script.
  ["assigned secret", named(String.raw`["']?[ \t:=>]{1,40}(${VALUE})(?![\w+/.~(-])`), looksRandom],
  ["assigned secret", named(String.raw`\r?\n {1,40}value: ["']?(${VALUE})`), looksRandom],
  // Between quotes, after a type, a default or a line break.
  [
    "assigned secret",
    named(String.raw`[^\n;]{0,60}?(?:\n[ \t]{0,40})?["'\x60](${VALUE})(?=\\?["'\x60])`),
    looksRandom,
  ],
  // Django's has punctuation.
  ["assigned secret", /SECRET_KEY ?= ?b?["']([^\s"']{32,200})(?=["'])/g, (value) => switchesIn(value) >= 4],
];

/** How often a digit and a letter are neighbours. */
const switchesIn = (value: string): number =>
  value.slice(0, 200).match(/\d(?=[a-z])|[a-z](?=\d)/gi)?.length ?? 0;

/** A name in code has few digits, long runs of small letters, or short parts between dots and underscores. */
export function looksRandom(value: string): boolean {
  const start = value.slice(0, 200);
  const capitals = start.match(/[a-z](?=[A-Z])/g)?.length ?? 0;
  const isMixed = switchesIn(start) >= 4 || (capitals * 5 > start.length && !/[a-z]{7}/.test(start));
  return isMixed && /[^._]{16}/.test(start);
}

/** Long runs of Base64. The last line of a key may be short, if it directly follows a full one. */
const UNCLOSED_KEY =
  /^(?:\W*[A-Za-z\d+/=]{16,8192})+(?:(?<=[A-Za-z\d+/]{64})(?:\s|\\[rn])+[A-Za-z\d+/=]{4,15}(?=[\r\n"'`\\]|$))?/;

/**
 * The body of a key of any type, however the code breaks and quotes its lines. secretlint knows only some types, in
 * one piece. A text that merely names the first line has no long run of Base64 after it.
 */
function* privateKeysIn(text: string): Generator<Secret> {
  for (const { index, 0: header } of text.matchAll(/BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g)) {
    const start = index + header.length;
    const [body = ""] = text.slice(start, start + 32_000).split(/-----(?:END|BEGIN)/, 1);
    const isClosed = text.startsWith("-----END", start + body.length);
    const [key = ""] = isClosed ? [body] : (UNCLOSED_KEY.exec(body.slice(0, 8000)) ?? []);
    if (/^.{0,300}(?=\w{0,20}[a-z][A-Z])[A-Za-z\d+/]{40}/s.test(key))
      yield { kind: "private key", start, end: start + key.length };
  }
}

/** In no order, and they may overlap. */
export async function secretsIn(text: string, path: string): Promise<Secret[]> {
  const found = await foundByLibrary(text, path);
  for (const key of privateKeysIn(text)) found.push(key);
  for (const { index, 0: value, ...groups } of text.matchAll(ANY_PREFIXED)) {
    const kind = PREFIXED_KINDS.find((_, at) => groups[at + 1]) ?? "";
    // A short prefix may also start a name in code.
    if (kind !== "API token" || /[a-z][A-Z]|\d[a-z]/.test(value))
      found.push({ kind, start: index, end: index + value.length });
  }
  for (const [kind, pattern, isReal] of INTRODUCED) {
    for (const { index, 0: whole, 1: value = "" } of text.matchAll(pattern)) {
      const end = index + whole.length;
      if (isReal?.(value) ?? true) found.push({ kind, start: end - value.length, end });
    }
  }
  return found;
}
