import type { Identity } from "../../auth/identity.ts";
import { type CliError, Exit, toCliError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { Anything } from "../../http/response.ts";
import { type Diagnosis, fail, pass, skip, warn } from "./result.ts";

const CHECK = "workspace pin";
const NO_SUCH_WORKSPACE = "org_pentestctl_doctor";

/** A platform that names its headers otherwise ignores our pin without a word. Only a wrong pin shows that. */
export async function checkPin(api: Api, { headerPrefix, pin }: Identity): Promise<Diagnosis> {
  const header = `${headerPrefix}-Workspace`;
  const refusalOf = (from: Api): Promise<CliError | undefined> =>
    from.quietly.get("/scans", Anything, { limit: 1 }).then(() => undefined, toCliError);
  const wrong = await refusalOf(api.with({ pin: { header, id: NO_SUCH_WORKSPACE } }));
  if (wrong?.exit === Exit.temporary) return skip(CHECK, wrong.message);
  const isNoticed =
    wrong?.code === "workspace_session_changed" ||
    (wrong && wrong.message !== (await refusalOf(api))?.message);
  if (isNoticed) return pass(CHECK, `the platform refuses a wrong ${header}`);
  if (wrong?.code === "insufficient_scope") return skip(CHECK, "trying it needs scans:read");
  return (pin ? fail : warn)(
    CHECK,
    `the platform takes no notice of ${header}, so a run cannot be held to its workspace`,
    "give the platform's own prefix with --header-prefix, such as X-Strix; login remembers it",
  );
}
