import { usageError } from "../errors.ts";
import { decodeInput, type InputLimit, unwrapPasted } from "./text.ts";

const MAX_SECRET_BYTES = 8 * 1024;

const SETTER = String.raw`^(?:(?:export|set)\s+|\$env:)?`;
const SECRET_NAME = String.raw`"?(?:\w*(?:token|secret|key)|authorization)"?\s*`;
const VARIABLE = String.raw`[A-Z][A-Z\d]*(?:_[A-Z\d]+)+`;
/** One that ends the text may be base64 padding instead. */
const EQUALS = String.raw`=(?![=\s]*$)`;

/** What a token stands behind in a shell line, an env file, a header or our own output. */
const LEAD_IN = new RegExp(String.raw`${SETTER}${SECRET_NAME}(?:${EQUALS}|:\s)\s*`, "i");

/** The same with any variable's name. */
const ASSIGNMENT = new RegExp(String.raw`${SETTER}(?:${VARIABLE}${EQUALS}|\w+=(?=["']?whsec_))`);

/** A lead-in, or a variable, with nothing behind it. */
const NO_VALUE = new RegExp(String.raw`${SETTER}${SECRET_NAME}[=:]\s*$|^bearer$`, "i");
const UNSET = new RegExp(`^${VARIABLE}=$`);

/** What a script leaves where a value was missing, and whole JSON documents. */
const NOT_A_VALUE = /^(null|undefined|\$\{.*\}|\$\(.*\)|%\w+%|\$[A-Z]+_[A-Z_]+|\{".*\}|\*+)$/;

/** Leaves room for UTF-16 and for what surrounds the secret; `cleanSecret` applies the exact limit. */
export function secretLimit(what: string): InputLimit {
  return { what, maxBytes: 4 * MAX_SECRET_BYTES, named: "8 KiB" };
}

/** A token or secret as people save and paste it → the thing itself. No message here ever quotes it. */
export function cleanSecret(raw: string | Buffer, what: string): string {
  const text = unwrapPasted(typeof raw === "string" ? raw : decodeInput(raw, what));
  if (/[\r\n]/.test(text)) throw usageError(`${what} has a line break inside it; it must be one line`);
  const value = unwrapPasted(
    text.replace(LEAD_IN.test(text) ? LEAD_IN : ASSIGNMENT, "").replace(/[,;]$/, ""),
  );
  const secret = unwrapPasted(value.replace(/^bearer\s+/i, ""));
  if (secret === "" || NO_VALUE.test(secret) || UNSET.test(secret)) {
    throw usageError(`${what} is empty`);
  }
  if (NOT_A_VALUE.test(secret)) throw usageError(`${what} is a placeholder or JSON; give the value alone`);
  if (Buffer.byteLength(secret) > MAX_SECRET_BYTES) throw usageError(`${what} is over the limit of 8 KiB`);
  if (/[\s\p{Cc}\uFFFD]/u.test(secret)) {
    throw usageError(`${what} has a space or an unprintable character inside it; give the value alone`);
  }
  return secret;
}

/** A bearer token travels in a header, which takes only ASCII. */
export function cleanToken(raw: string | Buffer, what: string): string {
  const token = cleanSecret(raw, what);
  if (/[^!-~]/.test(token)) {
    throw usageError(`${what} has a character that is not ASCII; copy it again in full`);
  }
  return token;
}
