export function isLoopback({ hostname }: URL): boolean {
  return hostname === "localhost" || hostname === "[::1]" || /^127(\.\d+){3}$/.test(hostname);
}

/** Whether what is sent there stays off the network, or is encrypted on it. */
export const isSecure = (url: URL): boolean =>
  url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url));

/** What two spellings of one URL share: a host has no letter case, a bare one gains a slash, and so on. */
export function normalUrl(url: unknown): string {
  return parseUrl(String(url))?.href ?? String(url);
}

export function parseUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

export const isSameOrigin = (one: URL | string, other: URL | string): boolean =>
  new URL(one).origin === new URL(other).origin;

/** Chat services put the token in the path, as a long run of letters and digits. */
export function mayHoldSecret(url: string): boolean {
  const { username, password, search, pathname = "" } = parseUrl(url) ?? {};
  const isToken = (part: string): boolean =>
    part.length >= (/\d.*\d|[a-z][A-Z].*[a-z][A-Z]/.test(part) ? 12 : 20);
  return !!(username || password || search) || pathname.split(/[\W_]/).some(isToken);
}
