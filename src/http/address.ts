import { usageError } from "../errors.ts";
import { isLoopback, parseUrl } from "../input/url.ts";
import type { Env } from "../system.ts";

export const API_PREFIX = "/api/v1";

/** Puts `ids` into the places of a path such as `/scans/{scanId}`, in their order. */
export function fillTemplate(template: string, ids: readonly string[], mayHoldSlash = false): string {
  const rest = [...ids];
  return template.replace(/\{\w+\}/g, () => segment(rest.shift() ?? "", mayHoldSlash));
}

/** Whether a path, with or without a query, is one that the template describes. */
export function fitsTemplate(template: string, path: string): boolean {
  return new RegExp(`^${template.replace(/\{\w+\}/g, "[^/?]+")}/?(\\?|$)`).test(path);
}

function segment(id: string, mayHoldSlash = false): string {
  // Servers and proxies may decode an escaped slash and then resolve the dots, so these are refused.
  const parts = mayHoldSlash ? id.split("/") : [id];
  if (parts.some((part) => /^\.*$|[/\\]|\p{Cc}|\p{Cs}/u.test(part))) throw usageError(`"${id}" is not an id`);
  return encodeURIComponent(id);
}

/** The proxy that the environment names for a URL, if any. */
export function proxyFor(url: URL, env: Env): URL | undefined {
  const name = url.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  // An env file may leave its quotes on.
  const value = (env[name.toLowerCase()] || env[name])?.trim().replace(/^(["'])(.*)\1$/, "$2");
  if (!value || isLoopback(url) || bypassesProxy(url, env.no_proxy || env.NO_PROXY || "")) return undefined;
  // undici always leaves the host's name to a SOCKS proxy, which is what socks5h asks for.
  const proxy = parseUrl(value.includes("://") ? value.replace(/^socks5h:/i, "socks5:") : `http://${value}`);
  if (!proxy || proxy.pathname.length > 1 || proxy.search || proxy.hash || /%(?![\da-f]{2})/i.test(value)) {
    throw usageError(
      `${name} is not a proxy's URL; special characters in a password must be percent-encoded`,
    );
  }
  if (!/^(https?|socks5?):$/.test(proxy.protocol)) {
    throw usageError(`${name} names a ${proxy.protocol}// proxy; only http, https and socks5 ones work`);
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
