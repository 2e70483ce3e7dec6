import { usageError } from "../errors.ts";
import { unwrapPasted } from "./text.ts";
import { isLoopback, isSecure, parseUrl } from "./url.ts";

const hasScheme = (text: string): boolean => /^[a-z][a-z\d+.-]*:\/\//i.test(text);

/**
 * The one reader of web addresses. Without a scheme, loopback is http and any other host https. What the URL
 * parser would repair in silence is refused: blanks, a mistyped scheme, or two addresses in one.
 */
function readAddress(text: string): URL | undefined {
  const isMistyped = /^https?:?\/(?!\/)|^https?\/\/|^https?:\/{3}|^[^?]*[,;]https?:\/\//i.test(text);
  if (isMistyped || /[\s\p{Cc}]/u.test(text)) return undefined;
  const url = parseUrl(hasScheme(text) ? text : `https://${text}`);
  if (!url || !/^https?:$/.test(url.protocol) || /[,;'"]/.test(url.hostname)) return undefined;
  return hasScheme(text) || !isLoopback(url) ? url : parseUrl(`http://${text}`);
}

/** A platform's address as people type it → the same without a final slash or `/api/v1`. */
export function parseBaseUrl(typed: string): string {
  const text = unwrapPasted(typed);
  // Checked first, so that no message below can echo a password.
  if (text.includes("@")) throw usageError("the base URL must not hold a user name or password");
  const url = readAddress(text);
  if (!url) throw usageError(`"${text}" is not a base URL; one looks like https://pentest.example.com`);
  if (url.search || url.hash) throw usageError("the base URL must not have a query or a fragment");
  if (!isSecure(url)) {
    throw usageError(`the base URL must use https, or the token would travel to ${url.host} in the clear`);
  }
  return url.origin + url.pathname.replace(/(\/+api\/v1)*\/*$/i, "");
}

/** A receiver's address. Only on loopback is the scheme sure enough to be left out. */
export function parseHttpUrl(typed: string, what: string): URL {
  const text = unwrapPasted(typed);
  const url = readAddress(text);
  if (url && (hasScheme(text) || isLoopback(url))) return url;
  throw usageError(
    `${what} takes one URL, without blanks, that starts with http:// or https://, or one such as localhost:3000/hook`,
  );
}

/** The same for an address that the platform stores, which keeps the user's spelling. */
export function parseEndpoint(typed: string, what: string): string {
  const { protocol } = parseHttpUrl(typed, what);
  const text = unwrapPasted(typed);
  return hasScheme(text) ? text : `${protocol}//${text}`;
}
