import { usageError } from "../errors.ts";
import type { Env } from "../system.ts";

export const API_PREFIX = "/api/v1";

export function isLoopback({ hostname }: URL): boolean {
  return hostname === "localhost" || hostname === "[::1]" || /^127(\.\d+){3}$/.test(hostname);
}

export function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

/** A platform's address as people type it → the same without a final slash or `/api/v1`. */
export function parseBaseUrl(typed: string): string {
  const text = typed.trim();
  const hasScheme = /^[a-z][a-z\d+.-]*:\/\//i.test(text);
  const url = /\s|^https?:?\/(?!\/)|^https?\/\//i.test(text)
    ? undefined
    : parseUrl(hasScheme ? text : `https://${text}`);
  // Checked first, so that no message below can echo a password.
  if (text.includes("@")) throw usageError("the base URL must not hold a user name or password");
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw usageError(`"${text}" is not a base URL; one looks like https://pentest.example.com`);
  }
  if (url.search || url.hash) throw usageError("the base URL must not have a query or a fragment");
  if (url.protocol === "http:" && !isLoopback(url)) {
    throw usageError(`the base URL must use https, or the token would travel to ${url.host} in the clear`);
  }
  if (!hasScheme && isLoopback(url)) return parseBaseUrl(`http://${text}`);
  return url.origin + url.pathname.replace(/(\/+api\/v1)*\/*$/i, "");
}

/** Builds an API path in which each interpolated id stays one segment. */
export function route(parts: TemplateStringsArray, ...ids: string[]): string {
  return String.raw(parts, ...ids.map(segment));
}

function segment(id: string): string {
  // Servers and proxies may decode an escaped slash and then resolve the dots, so these are refused.
  if (/^\.*$|[/\\]|\p{Cc}|\p{Cs}/u.test(id)) throw usageError(`"${id}" is not an id`);
  return encodeURIComponent(id);
}

/** The proxy that the environment names for a URL, if any. */
export function proxyFor(url: URL, env: Env): URL | undefined {
  const name = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const value = env[name.toLowerCase()] || env[name];
  if (!value || isLoopback(url) || bypassesProxy(url, env.no_proxy || env.NO_PROXY || "")) return undefined;
  const proxy = parseUrl(value.includes("://") ? value : `http://${value}`);
  if (!proxy || proxy.pathname.length > 1 || proxy.search || proxy.hash || /%(?![\da-f]{2})/i.test(value)) {
    throw usageError(
      `${name} is not a proxy's URL; special characters in a password must be percent-encoded`,
    );
  }
  return proxy;
}

function bypassesProxy(url: URL, noProxy: string): boolean {
  const port = url.port || (url.protocol === "https:" ? "443" : "80");
  const names = [`.${url.hostname}`, `.${url.hostname}:${port}`];
  return (noProxy.toLowerCase().match(/[^\s,]+/g) ?? []).some(
    (entry) => entry === "*" || names.some((name) => name.endsWith(entry.replace(/^\*?\.?/, "."))),
  );
}

/** A path as people type it, or a URL of the same platform → the part below `/api/v1`, with its query. */
export function apiPath(typed: string, baseUrl: string): string {
  let path = typed.trim();
  if (/^([a-z][a-z\d+.-]*:)?[/\\]{2}/i.test(path)) {
    const href = parseUrl(path)?.href;
    if (!href?.startsWith(`${baseUrl}/`)) {
      throw usageError(`that URL is not under ${baseUrl}, so the token is not sent to it`);
    }
    path = href.slice(baseUrl.length);
  }
  const [below = ""] = path.split("?");
  if (/(^|[/\\]|%2f|%5c)(\.|%2e){1,2}($|[/\\]|%2f|%5c)|#|\p{Cc}/iu.test(below)) {
    throw usageError(`"${typed}" is not a plain API path`);
  }
  return `/${path.replace(/^\/?((api\/)?v1(\/|$))?/, "")}`;
}
