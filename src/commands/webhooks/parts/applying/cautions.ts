import { readFile } from "node:fs/promises";
import { basename } from "node:path";
import { secretPath } from "../../../../features/secrets/destination.ts";
import { matchesPrefix } from "../../../../features/secrets/prefix.ts";
import { recoveryFiles } from "../../../../features/secrets/recovery.ts";
import { decodeText } from "../../../../input/text.ts";
import { firstOf, plural } from "../../../../terminal/words.ts";
import { rotateCommand } from "../issuing.ts";
import type { Job, Survey } from "./job.ts";

// What `apply` leaves alone, although the user may expect it to be in order.

export function noteUnlisted({ context, input }: Job, { unlisted }: Survey): void {
  if (input.prune || unlisted.length === 0) return;
  const ids = firstOf(
    unlisted.map(({ id }) => id),
    5,
  );
  context.say.line(
    `Leaving alone ${plural(unlisted.length, "webhook")} that the file does not have, which --prune would delete: ${ids}.`,
  );
}

export async function warnOfMisplacedSecrets(
  { context, session, input }: Job,
  { steps, lost }: Survey,
): Promise<void> {
  const { say, settings } = context;
  const kept = steps.flatMap(({ action, webhook }) =>
    webhook && action !== "delete" && !lost.includes(webhook.id) ? webhook : [],
  );
  for (const path of await recoveryFiles(settings.configFolder)) {
    const owner = kept.find(({ id }) => basename(path).startsWith(`recovered-webhook-${id}-`));
    if (owner)
      say.warn(
        `a secret of ${owner.id} that was not handed over is still in ${path}`,
        "put it where it belongs, then delete that file",
      );
  }
  if (!input.secretDir) return;
  const outdated: string[] = [];
  for (const { id, secret_prefix } of kept) {
    // A missing file says nothing, since the secret may be kept anywhere else.
    const saved = await readFile(secretPath(input.secretDir, id)).catch(() => undefined);
    if (saved && !matchesPrefix(decodeText(saved).trim(), secret_prefix)) outdated.push(id);
  }
  if (outdated.length === 0) return;
  const fix = `if nobody has the current one: ${rotateCommand(session, outdated, input)}`;
  say.warn(`${input.secretDir} has an outdated secret for ${firstOf(outdated, 5)}`, fix);
}
