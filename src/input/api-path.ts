import { usageError } from "../errors.ts";
import { unwrapPasted } from "./text.ts";
import { parseUrl } from "./url.ts";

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
