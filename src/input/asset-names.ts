import { unwrapPasted } from "./text.ts";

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
  const name =
    bare &&
    /^[^/:]*?\b(github|gitlab|bitbucket|azure|codeberg|gitea|gitee|sourceforge)\b/i
      .exec(withHost)?.[1]
      ?.toLowerCase();
  return name === "azure" ? "azure_repos" : name;
}

/** Whether a URL or git remote names another provider than a record's, so that the same name is another repository. */
export function isElsewhere(typed: string, { provider }: Record<string, unknown>): boolean {
  const [named] = providerIn(typed)?.split("_") ?? [];
  return !!named && !!provider && !String(provider).toLowerCase().includes(named);
}

/** The name that the platform has for a repository. Only that of an Azure repository has its host in it. */
export function repositoryName(typed: string): string {
  const [withHost = "", bare = withHost] = assetNames(typed);
  return providerIn(typed) === "azure_repos" ? withHost : bare;
}

export const domainName = (typed: string): string => assetNames(typed)[0]?.toLowerCase() ?? typed;
