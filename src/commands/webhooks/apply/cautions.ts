import { basename } from "node:path";
import { CliError, Exit } from "../../../errors.ts";
import { recoveryFiles } from "../../../secrets/recovery.ts";
import { savedSecret } from "../../../secrets/saved.ts";
import { firstIds, firstOf, plural } from "../../../terminal/words.ts";
import { rotateCommand } from "../secret/issuing.ts";
import type { Job, Survey } from "./job.ts";

// What `apply` leaves alone, although the user may expect it to be in order.

export function noteUnlisted({ context, input }: Job, { unlisted }: Survey): void {
  if (input.prune || unlisted.length === 0) return;
  context.say.line(
    `Leaving alone ${plural(unlisted.length, "webhook")} that the file does not have, which --prune would delete: ${firstIds(unlisted)}.`,
  );
}

/** Fails if something would be pruned while a secret still waits in a recovery file. */
export async function checkSecrets(
  job: Job,
  { steps, lost }: Survey,
  { isDry }: { isDry: boolean },
): Promise<void> {
  const { context, session, input } = job;
  const { say, settings } = context;
  const kept = steps.flatMap(({ action, webhook }) =>
    webhook && action !== "delete" && !lost.includes(webhook.id) ? webhook : [],
  );
  for (const path of await recoveryFiles(settings.configFolder)) {
    const owner = kept.find(({ id }) => basename(path).startsWith(`recovered-webhook-${id}-`));
    if (!owner) continue;
    if (savedSecret(path, owner.secret_prefix) === "outdated") {
      say.warn(`${path} holds a secret of ${owner.id} that has been rotated since, so delete that file`);
      continue;
    }
    const message = `a secret of ${owner.id} that was not handed over is still in ${path}`;
    const fix = "put it where it belongs, then delete that file";
    if (!isDry && steps.some(({ action }) => action === "delete")) {
      throw new CliError(
        Exit.failure,
        "secret_not_delivered",
        `${message}, so nothing was changed or pruned`,
        { fix },
      );
    }
    say.warn(`${message}; ${fix}`);
  }
  const outdated = kept.filter((webhook) => job.savedSecretOf(webhook) === "outdated").map(({ id }) => id);
  if (outdated.length === 0) return;
  say.warn(
    `${input.secretDir} has an outdated secret for ${firstOf(outdated, 5)}; if nobody has the current one: ${rotateCommand(session, outdated, input)}`,
  );
}
