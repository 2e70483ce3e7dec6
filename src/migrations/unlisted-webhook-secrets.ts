import { reasonOf } from "../errors.ts";
import type { Vault } from "../system.ts";

/**
 * Release 0.1.0 stored webhook secrets without listing them in the config, so the vault is searched for keys that
 * start with `prefix`. Where it cannot be searched, `doubt` tells the user what may remain.
 */
export async function findUnlistedWebhookSecrets(
  vault: Vault & { name: string },
  prefix: string,
): Promise<{ keys: string[]; doubt?: string }> {
  try {
    return { keys: (await vault.keys()).filter((key) => key.startsWith(prefix)) };
  } catch (error) {
    const doubt = `${vault.name} cannot be searched (${reasonOf(error)}), so webhook secrets that an earlier release stored may remain; their names start with ${prefix}`;
    return { keys: [], doubt };
  }
}
