import { usageError } from "../errors.ts";
import { unwrapPasted } from "./text.ts";
import { isLoopback, isSecure, parseUrl } from "./url.ts";

const hasScheme = (text: string): boolean => /^[a-z][a-z\d+.-]*:\/\//i.test(text);

/**
 * The one reader of web addresses. Without a scheme, loopback is http and any other host https. What the URL
 * parser would repair in silence is refused: blanks, a mistyped scheme, or two addresses in one.
 */
function readAddress(text: string): URL | undefined {
  if (/[\s\p{Cc}]|^https?:?\/(?!\/)|^https?\/\/|^https?:\/{3}|^[^?]*[,;]https?:\/\//iu.test(text))
    return undefined;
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

/** An asset's name from the addresses that stand for it: `shop.example` or `acme/storefront`. It holds no password. */
export function assetNames(typed: string): string[] {
  const text = unwrapPasted(typed);
  const withHost = text.replace(/^[a-z+]+:\/\/([^/]*@)?|^[\w.-]+@(?=[^/]+:)/i, "").replace(/\/+$/, "");
  const repository = withHost.replace(/^[^/:]+\.[^/:]+(:\d+\/|[:/])(?=.+\/)/, "").replace(/\.git$/, "");
  return [...new Set([withHost, repository])];
}

/** The provider of source control that a repository's URL or git remote names, if its host tells. */
export function providerIn(typed: string): string | undefined {
  const [withHost = "", bare] = assetNames(typed);
  const name = bare && /^[^/:]*?\b(github|gitlab|bitbucket|azure)\b/i.exec(withHost)?.[1]?.toLowerCase();
  return name === "azure" ? "azure_repos" : name;
}

/** A path as people type it, or a URL of the same platform → the part below `/api/v1`, with its query. */
export function apiPath(typed: string, baseUrl: string): string {
  let path = unwrapPasted(typed);
  if (/^[a-z]:[/\\](?![/\\])/i.test(path)) {
    throw usageError(
      `"${path}" is a Windows path: Git Bash rewrites an argument that starts with a slash`,
      "leave out the first slash, as in: pentestctl api domains",
    );
  }
  if (/^([a-z][a-z\d+.-]*:)?[/\\]{2}/i.test(path)) {
    const href = parseUrl(path)?.href;
    if (!href?.startsWith(`${baseUrl}/`)) {
      throw usageError(`that URL is not under ${baseUrl}, so the token is not sent to it`);
    }
    path = href.slice(baseUrl.length);
  }
  const [below = ""] = path.split("?");
  if (/(^|[/\\]|%2f|%5c)(\.|%2e){1,2}($|[/\\]|%2f|%5c)/i.test(below) || /#|\p{Cc}/u.test(path)) {
    throw usageError(`"${typed}" is not a plain API path; write a # as %23`);
  }
  return `/${path.replace(/^\/?((api\/)?v1(\/|$))?/, "")}`;
}
