import { workspaceHeader } from "../../auth/config.ts";
import type { Identity } from "../../auth/identity.ts";
import { GIVE_PREFIX, isPinEnforced } from "../../auth/pin.ts";
import { CliError, toCliError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { type Diagnosis, fail, pass, skip, warn } from "./result.ts";

const CHECK = "workspace pin";

export async function checkPin(api: Api, { headerPrefix, pin }: Identity): Promise<Diagnosis> {
  const header = workspaceHeader(headerPrefix);
  const isEnforced = await isPinEnforced(api, header).catch(toCliError);
  if (isEnforced instanceof CliError) return skip(CHECK, isEnforced.message);
  if (isEnforced) return pass(CHECK, `the platform refuses a wrong ${header}`);
  if (isEnforced === undefined) return skip(CHECK, "trying it needs scans:read");
  return (pin ? fail : warn)(
    CHECK,
    `the platform takes no notice of ${header}, so a read cannot be held to its workspace`,
    `${GIVE_PREFIX}; login remembers it`,
  );
}
