import { usageError } from "../errors.ts";
import { decodeInput } from "./text.ts";

/**
 * One header's value from headers as people paste them: raw HTTP, `curl -v`, a `-H` flag, a log line,
 * JSON, or a language's dump of a map. The name may be in any case, with `_` for `-`.
 */
export function findHeader(bytes: Buffer, name: string): string | undefined {
  const pattern = new RegExp(
    `(?<![a-z\\d-])${name.replaceAll("-", "[-_]")}(?![\\w-])["']?[ \\t]{0,99}(?:=>|[:=,])?\\s{0,99}[["']{0,2}([^\\s"'\\],;}\\\\]+)`,
    "gi",
  );
  // Logs write line ends as escapes, and colour their text.
  const text = decodeInput(bytes, "the headers file")
    .replace(/\\[rn]|\p{Cc}\[[\d;]{0,20}m/gu, " ")
    .replaceAll('\\"', '"');
  if (text.trim() === "") throw usageError("the headers file is empty");
  const values = new Set(
    [...text.matchAll(pattern)].map(([, value = ""]) => value).filter((value) => !value.endsWith(":")),
  );
  if (values.size > 1) {
    throw usageError(
      `the headers file has ${values.size} different values of ${name}; keep one delivery's headers`,
    );
  }
  return [...values][0];
}
