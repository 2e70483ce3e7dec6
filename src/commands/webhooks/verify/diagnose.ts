import { createHmac } from "node:crypto";
import { isSignedWith, type Signed } from "../../../domain/webhooks/signature.ts";
import { parseJson, toJsonText } from "../../../input/json.ts";
import { decodeText } from "../../../input/text.ts";
import { parseIso } from "../../../input/time.ts";
import { unicodeEscape } from "../../../terminal/inert.ts";

// Guesses at what was done to a delivery on its way into a file. A guess explains; it never makes one valid.

type Repair = [cause: string, undo: (body: Buffer) => Buffer[]];

/** Edits as Latin-1, in which every byte survives. */
const edit = (body: Buffer, change: (text: string) => string): Buffer =>
  Buffer.from(change(body.toString("latin1")), "latin1");

const BODY_REPAIRS: Repair[] = [
  [
    "a newline was added to the end of the body",
    (body) =>
      [/\r?\n$/, /\s+$/].map((end) =>
        edit(body, (text) => text.slice(0, -64) + text.slice(-64).replace(end, "")),
      ),
  ],
  [
    "the body's final newline was removed",
    (body) => ["\n", "\r\n"].map((end) => edit(body, (text) => text + end)),
  ],
  [
    "the body's line ends were changed",
    (body) => ["\n", "\r\n"].flatMap((end) => trimmedToo(edit(body, (text) => text.replace(/\r?\n/g, end)))),
  ],
  [
    "the body's encoding was changed, or a byte-order mark was added",
    (body) =>
      [
        Buffer.from(decodeText(body)),
        Buffer.from(body.toString("latin1")),
        Buffer.from(body.toString(), "latin1"),
      ].flatMap(trimmedToo),
  ],
  [
    "the JSON was reformatted; capture the raw bytes, before any parser",
    (body) => reformattings(decodeText(body)),
  ],
];

const trimmedToo = (body: Buffer): Buffer[] => [body, Buffer.from(body.toString().trimEnd())];

function reformattings(text: string): Buffer[] {
  const value = parseJson(text);
  if (value === undefined) return [];
  const outsideStrings = (json: string, pattern: string, replace: (found: string) => string): string =>
    json.replace(
      new RegExp(`("[^"\\\\]*(?:\\\\.[^"\\\\]*)*")|${pattern}`, "g"),
      (found, string) => string ?? replace(found),
    );
  const compact = [outsideStrings(text, "\\s+", () => ""), toJsonText(value)];
  const spaced = compact.map((json) => outsideStrings(json, "[:,]", (separator) => `${separator} `));
  const ascii = (json: string): string => json.replace(/[\u0080-\uFFFF]/g, unicodeEscape);
  const layouts = [...compact, ...spaced, toJsonText(value, 2), toJsonText(value, 4)];
  return layouts.flatMap((json) => [json, ascii(json)]).map((json) => Buffer.from(json));
}

/** The likely reason why a signature does not match. */
export function likelyCause(secrets: string[], signed: Signed): string {
  const { signature, timestamp, body } = signed;
  const matchesWith = (changes: Partial<Signed>): boolean => isSignedWith(secrets, { ...signed, ...changes });

  const respelled = [
    signature.toLowerCase(),
    signature.replace(/^\w+=/, ""),
    Buffer.from(signature, "base64").toString("hex"),
  ];
  if (respelled.some((other) => matchesWith({ signature: other }))) {
    return "the signature must be plain lower-case hex";
  }
  if (!/^[\da-f]{64}$/i.test(signature)) {
    return `a signature is 64 hex digits, and this one has ${signature.length} characters`;
  }

  const repair = BODY_REPAIRS.find(([, undo]) =>
    undo(body).some((candidate) => matchesWith({ body: candidate })),
  );
  if (repair) return repair[0];

  const iso = new Date(parseIso(timestamp) ?? 0).toISOString();
  const spellings = [iso, iso.replace(".000", "")].flatMap((text) => [text, text.replace("Z", "+00:00")]);
  if (spellings.some((other) => matchesWith({ timestamp: other }))) {
    return "the timestamp was rewritten; give it exactly as the header had it";
  }
  if (secrets.some((secret) => createHmac("sha256", secret).update(body).digest("hex") === signature)) {
    return "the sender signed the body alone, without the timestamp and the dot";
  }
  const prefixed = secrets.map((secret) => `whsec_${secret}`);
  if (isSignedWith(prefixed, signed)) return "the secret lacks its whsec_ prefix, which is part of the key";
  return "it was signed with another secret (was that rotated?), or the body or timestamp was changed";
}
