import { statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import type { Account } from "../../auth/config.ts";
import { accountAt, platformOf, tlsFor } from "../../auth/platform.ts";
import type { Context } from "../../cli/context.ts";
import { TLS_KEYS } from "../../cli/global-flags.ts";
import { flagName } from "../../cli/input.ts";
import { reasonOf, usageError } from "../../errors.ts";
import { nameProblem } from "../../storage/file-names.ts";

/** Whole paths, since later commands run in other folders. The files are read each time, so they can be renewed in place. */
export function tlsToRemember(
  { wanted, system }: Context,
  baseUrl: string,
  earlier: Account | undefined,
): Pick<Account, "ca_file" | "client_cert" | "client_key"> {
  const files = tlsFor(wanted.tls, accountAt(baseUrl, earlier));
  const [ca_file, client_cert, client_key] = TLS_KEYS.map((key) => {
    const path = files[key];
    return path && requireLasting(flagName(key), isAbsolute(path) ? path : resolve(system.cwd(), path));
  });
  return { ca_file, client_cert, client_key };
}

function requireLasting(flag: string, path: string): string {
  try {
    if (statSync(path).isFile() && !nameProblem(path)) return path;
  } catch (error) {
    throw usageError(
      `cannot read ${flag} ${path}: ${reasonOf(error)}`,
      `give ${flag} with another file, or with none`,
    );
  }
  throw usageError(`login remembers the path of ${flag}, so it must be an ordinary file, and ${path} is not`);
}

export function tellRemembered({ say }: Context, account: Account): void {
  const { tls } = platformOf(account);
  const flags = TLS_KEYS.flatMap((key) => (tls[key] ? `${flagName(key)} ${tls[key]}` : []));
  if (flags.length > 0) say.line(`Later commands will use ${flags.join(", ")}.`);
}
