import { usageError } from "../errors.ts";
import { decodeInput, splitLines, unwrapPasted } from "./text.ts";
import { parseUrl } from "./url.ts";

/** A password may hold blanks and quotes, so only the end of its line is dropped. */
export function readPassword(raw: string | Buffer, what: string): string {
  const text = typeof raw === "string" ? raw : decodeInput(raw, what);
  if (text.trim() === "") throw usageError(`${what} is empty`);
  const [password = "", ...rest] = splitLines(text);
  if (rest.join("").trim()) throw usageError(`${what} has a line break inside it; it must be one line`);
  if (password.includes("\uFFFD")) throw usageError(`${what} is not UTF-8; save it as that`);
  return password;
}

/** Sites show this key in groups of four, or within an otpauth:// link. */
export function readTotpKey(raw: string | Buffer, what: string): string {
  const text = unwrapPasted(readPassword(raw, what));
  const key = (parseUrl(text)?.searchParams.get("secret") ?? text).replace(/[\s-]/g, "");
  if (/^[a-z2-7]{8,}=*$/i.test(key)) return key;
  throw usageError(
    `${what} is not base32; give the key from the site's set-up page, and not a code of six digits`,
  );
}
