/** Whether a secret can be the one that `secret_prefix` describes. The prefix may end in dots or stars. */
export function matchesPrefix(secret: string, prefix: unknown): boolean {
  return typeof prefix !== "string" || secret.startsWith(prefix.replace(/(\.{2,}|[…*•]).*$/, ""));
}
