import { basename } from "node:path";
import { listWebhooks, unitOf, type Webhook } from "../../../api/webhooks.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { type KeepInput, keepWords } from "../../../cli/steps/secret-place.ts";
import { unitResolver } from "../../../domain/assets/flags/business-unit.ts";
import { rotateCommand } from "../../../domain/webhooks/steps/issuing.ts";
import { SecretLedger } from "../../../domain/webhooks/steps/ledger.ts";
import { CliError, Exit } from "../../../errors.ts";
import { groupBy } from "../../../input/grouping.ts";
import { normalUrl } from "../../../input/url.ts";
import { secretPath } from "../../../secrets/destination.ts";
import { savedSecret } from "../../../secrets/prefix.ts";
import { recoveryFiles } from "../../../secrets/recovery.ts";
import { textOf } from "../../../terminal/view.ts";
import { firstIds, firstOf, plural } from "../../../terminal/words.ts";
import { type Plan, planChanges } from "./plan.ts";
import type { Entry, WebhookFile } from "./read-file.ts";
import type { Row } from "./views.ts";

interface ApplyInput extends KeepInput {
  file: string;
  prune: boolean;
  check: boolean;
}

/** A file, compared with the platform at one moment. */
export interface Comparison extends Plan {
  live: Webhook[];
  /** The steps, none of which is taken yet. */
  rows: Row[];
  /** The file's webhooks whose secret nobody has. */
  lost: string[];
}

/** One run of `apply`: its file, and the way to compare that with the platform. */
export class Job {
  readonly ledger: SecretLedger;
  readonly #resolveUnit: ReturnType<typeof unitResolver>;

  constructor(
    readonly context: Context,
    readonly session: Session,
    readonly input: ApplyInput,
    private readonly file: WebhookFile,
  ) {
    this.ledger = new SecretLedger(context, session.api, "required");
    this.#resolveUnit = unitResolver(context, session.api);
  }

  /** Compares at once, and writes nothing. */
  async compareNow(): Promise<Comparison> {
    return this.#compareWith(await listWebhooks(this.session.api));
  }

  /** First waits for any create that got no answer, and may still take effect. */
  async compare(): Promise<Comparison> {
    const urls = this.file.entries.map(({ url }) => url);
    return this.#compareWith(await this.ledger.listAfterPendingCreates(urls));
  }

  get applyCommand(): string {
    const { file, prune } = this.input;
    return this.session.command(
      "webhooks",
      "apply",
      file,
      ...(prune ? ["--prune"] : []),
      ...(this.context.invocation.typed.newUnit ? ["--new-unit"] : []),
      ...keepWords(this.input),
      "--yes",
    );
  }

  /** `more` ends the message. */
  secretsLost(ids: string[], more = ""): CliError {
    const [secrets, its] = ids.length > 1 ? ["secrets", "their"] : ["secret", "its"];
    const message = `the answer with the ${secrets} of ${firstOf(ids, 5)} was lost, so no receiver can verify ${its} deliveries${more}`;
    // Without a place, the new secret would go to the screen, or into a log.
    const place = keepWords(this.input).length > 0 ? this.input : { secretDir: "secrets" };
    return new CliError(Exit.unknownOutcome, "secret_lost", message, {
      fix: rotateCommand(this.session, ids, place),
    });
  }

  /** What `--secret-dir` holds for a webhook. */
  savedSecretOf({ id, secret_prefix }: Webhook): ReturnType<typeof savedSecret> {
    const { secretDir } = this.input;
    return secretDir ? savedSecret(secretPath(secretDir, id), secret_prefix) : undefined;
  }

  /** The file, with each unit that would be written spelled as its assets have it. */
  async #withUnitsResolved(live: Webhook[]): Promise<WebhookFile> {
    const { errorAt } = this.file;
    const liveByUrl = groupBy(live, ({ url }) => normalUrl(url));
    const resolve = async ({ url, unit, line }: Entry): Promise<Entry["unit"]> => {
      const held = liveByUrl.get(normalUrl(url))?.map(unitOf) ?? [];
      if (!unit || held.includes(unit)) return unit;
      // However it is spelled, it differs, and that is all that a check has to know.
      if (this.input.check && !held.some((one) => one?.toLowerCase() === unit.toLowerCase())) return unit;
      return this.#resolveUnit(unit, (...why) => errorAt(line, ...why));
    };
    const entries: Entry[] = [];
    for (const entry of this.file.entries) entries.push({ ...entry, unit: await resolve(entry) });
    return { entries, errorAt };
  }

  async #compareWith(live: Webhook[]): Promise<Comparison> {
    const file = await this.#withUnitsResolved(live);
    const gone = new Set(
      this.ledger.lostAmong(live).filter((webhook) => this.savedSecretOf(webhook) !== "current"),
    );
    const fixForDuplicates = (duplicates: Webhook[]): string => {
      const useless = duplicates.find((one) => gone.has(one));
      const command = this.session.command("webhooks", "delete", useless?.id ?? "ID");
      return useless ? command : `delete the one whose secret no receiver has: ${command}`;
    };
    const plan = planChanges(file, live, { prune: this.input.prune, fixForDuplicates });
    const missing = plan.steps.flatMap(({ action, url }) => (action === "create" ? url : []));
    const made = this.ledger.respelledAmong(plan.unlisted, missing);
    if (made) throw respelled(made);
    const rows = plan.steps.map((step): Row => {
      const isLost = step.action !== "delete" && step.webhook && gone.has(step.webhook);
      return { step, id: step.webhook?.id, problem: isLost ? "secret_lost" : undefined };
    });
    return { ...plan, live, rows, lost: rows.flatMap(({ id, problem }) => (id && problem ? id : [])) };
  }
}

export function respelled({ id, url }: Webhook): CliError {
  const message = `${id} was created for an entry of the file, but the platform spells its URL ${textOf(url)}`;
  return new CliError(Exit.failure, "url_respelled", message, {
    fix: "use that spelling in the file, or other machines will create it again",
  });
}

export function noteUnlisted({ context, input }: Job, { unlisted }: Comparison): void {
  if (input.prune || unlisted.length === 0) return;
  context.say.line(
    `Leaving alone ${plural(unlisted.length, "webhook")} that the file does not have, which --prune would delete: ${firstIds(unlisted)}.`,
  );
}

/** Fails if something would be pruned while a secret still waits in a recovery file. */
export async function checkSecrets(
  job: Job,
  { steps, lost }: Comparison,
  { isDry }: { isDry: boolean },
): Promise<void> {
  const { session, input } = job;
  const { say, settings } = job.context;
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
      const refusal = `${message}, so nothing was changed or pruned`;
      throw new CliError(Exit.failure, "secret_not_delivered", refusal, { fix });
    }
    say.warn(`${message}; ${fix}`);
  }
  const outdated = kept.filter((webhook) => job.savedSecretOf(webhook) === "outdated").map(({ id }) => id);
  if (outdated.length === 0) return;
  say.warn(
    `${input.secretDir} has an outdated secret for ${firstOf(outdated, 5)}; if nobody has the current one: ${rotateCommand(session, outdated, input)}`,
  );
}
