import type { PlainRecord } from "../../../api/records.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { type Handover, type KeepInput, keepWords } from "../../../cli/steps/secret-place.ts";
import { CliError, Exit } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { poll } from "../../../http/polling.ts";
import { MAX_DELAY_MS } from "../../../http/read-back.ts";
import { groupBy } from "../../../input/grouping.ts";
import { textOf } from "../../../terminal/view.ts";
import { unitResolver } from "../../assets/flags/business-unit.ts";
import { nameKeyOf, type WorkspaceFile } from "../file.ts";
import { ApplyLedger } from "../ledger.ts";
import { identityOfEntry, wordsFor } from "../pairing.ts";
import { domainKind, repoKind } from "../resources/assets.ts";
import { isChange, type Kind, type Step } from "../resources/kind.ts";
import { SentSecrets } from "../sent-secrets.ts";
import { guardDependents } from "./dependents.ts";
import { kindsOf, Planner } from "./planner.ts";
import { Snapshot } from "./snapshot.ts";

export interface ApplyInput extends KeepInput {
  file: string;
  dryRun: boolean;
  check: boolean;
  yes: boolean;
}

/** What a command that applies files is, and what it was told. */
export interface Order {
  /** All that it can apply. */
  kinds: readonly Kind[];
  prune: readonly Kind[];
  /** The words that prune these kinds. */
  pruneWords(kinds: readonly Kind[]): string[];
  input: ApplyInput;
}

export interface Plan {
  /** The file's entries, and then the deletions, in the order in which they are applied. */
  steps: Step[];
  /** The records that the file does not have, and that stay. */
  unlisted: Step[];
}

/** One run of `apply`: its file, and the way to compare that with the platform. */
export class Job {
  readonly api: Api;
  readonly input: ApplyInput;
  readonly isDry: boolean;
  /** The kinds of this file. */
  readonly kinds: Kind[];
  /** That of the newest comparison. */
  planner: Planner;
  readonly #resolveUnit: ReturnType<typeof unitResolver>;
  #ledger: ApplyLedger | undefined;
  #sent: SentSecrets | undefined;

  constructor(
    readonly context: Context,
    readonly session: Session,
    readonly order: Order,
    readonly file: WorkspaceFile,
    readonly handover?: Handover,
  ) {
    this.api = session.api;
    this.input = order.input;
    this.isDry = this.input.dryRun || this.input.check;
    this.kinds = kindsOf(order.kinds, { file, prune: order.prune });
    this.planner = this.#plannerOf(new Snapshot(this.api));
    const assets = async (): Promise<PlainRecord[]> =>
      (await Promise.all([domainKind, repoKind].map((kind) => this.planner.rows(kind)))).flat();
    this.#resolveUnit = unitResolver(context, assets);
  }

  /** It is read on first use, which for a run that changes something comes after its lock. */
  get ledger(): ApplyLedger {
    const { configFolder, longTimeoutMs } = this.context.settings;
    this.#ledger ??= new ApplyLedger(configFolder, this.api, longTimeoutMs);
    return this.#ledger;
  }

  /** Whether the variable that a key names holds what was last sent from here. Unset if that cannot be told. */
  isSentSecret({ id, wanted }: Step, key: string): boolean | undefined {
    const secret = this.context.system.env[textOf(wanted[key])];
    return secret ? this.#sentSecrets.isSame(`${id} ${key}`, secret) : undefined;
  }

  noteSentSecrets({ kind, id, wanted, changes }: Step): void {
    for (const { key } of changes.filter((one) => kind.fields[one.key]?.secret))
      this.#sentSecrets.note(`${id} ${key}`, this.context.system.env[textOf(wanted[key])] ?? "");
  }

  get #sentSecrets(): SentSecrets {
    this.#sent ??= new SentSecrets(this.context.settings.configFolder, this.api);
    return this.#sent;
  }

  async close(): Promise<void> {
    await this.#sent?.save();
    this.#ledger?.close();
  }

  get applyCommand(): string {
    const { context, session, order, input } = this;
    const { path, typed } = context.invocation;
    const prune = order.prune.length > 0 ? order.pruneWords(order.prune) : [];
    const newUnit = typed.newUnit ? ["--new-unit"] : [];
    return session.command(
      ...path.split(" "),
      input.file,
      ...prune,
      ...newUnit,
      ...keepWords(input),
      "--yes",
    );
  }

  /** Compares at once, and writes nothing. */
  compareNow(): Promise<Plan> {
    return this.#compareWith(new Snapshot(this.api));
  }

  /** First waits for any create that got no answer, and may still take effect. */
  async compare(): Promise<Plan> {
    const { api, ledger } = this;
    const { clock, say } = this.context;
    // A killed run could not note when its connection broke, but that was before now.
    const latest = clock.now() + MAX_DELAY_MS;
    const doubtsIn = ({ steps }: Plan): number[] =>
      steps.flatMap(
        (step) => (step.action === "create" && !step.obstacle && ledger.get(keyOf(step))?.unsure_until) || [],
      );
    const settled = (): Promise<Plan> =>
      this.#compareWith(
        new Snapshot(api, (kind, id) => kind.secrets?.settledList(this) ?? kind.list(api, id)),
      );

    let plan = await settled();
    const deadline = Math.min(latest, Math.max(0, ...doubtsIn(plan)));
    if (clock.now() < deadline) {
      say.line(
        `Waiting up to ${MAX_DELAY_MS / 1000} s for a new record that the platform does not list yet.`,
      );
      await poll(api, { pauseMs: () => 2000, startsWithPause: true, deadline }, async () => {
        plan = await settled();
        return doubtsIn(plan).every((until) => until <= clock.now());
      });
    }
    for (const step of plan.steps.filter(({ entry, record }) => entry && record)) {
      if (!isChange(step) || !ledger.get(keyOf(step))?.former) await ledger.forget(keyOf(step));
    }
    return plan;
  }

  async #compareWith(snapshot: Snapshot): Promise<Plan> {
    const { kinds, order } = this;
    this.planner = this.#plannerOf(snapshot);
    const all = await this.planner.stepsOf(
      kinds,
      ({ entry, action }, kind) =>
        entry?.within.has(kind) || (action === "delete" && order.prune.includes(kind)),
    );
    const byKind = groupBy(all, ({ kind }) => kind);
    for (const [kind, steps] of byKind) this.#addHistory(kind, steps);
    const deletions = [...byKind.values()]
      .reverse()
      .flat()
      .filter(({ action }) => action === "delete");
    const steps = [...all.filter(({ entry }) => entry), ...deletions];
    await guardDependents(this.planner, order.kinds, steps);
    return { steps, unlisted: all.filter((step) => !step.entry && !isChange(step) && step.kind.delete) };
  }

  /** What earlier runs on this machine know: of a secret that was lost, or a record that was made under another name. */
  #addHistory({ secrets, spelling }: Kind, steps: Step[]): void {
    const lost = secrets?.lostAmong(
      this,
      steps.flatMap(({ entry, record }) => (entry && record) || []),
    );
    const older = secrets?.respelled(this);
    const names = new Map(steps.flatMap(({ entry, id, name }) => (entry ? [] : [[id, name]])));
    for (const step of steps) {
      if (step.id && lost?.has(step.id)) step.problem = "secret_lost";
      if (step.action !== "create") continue;
      const made = this.ledger.get(keyOf(step))?.made ?? older?.get(spelling(step.name));
      if (made && names.has(made)) step.obstacle = respelled(step.kind, made, names.get(made));
    }
  }

  #plannerOf(snapshot: Snapshot): Planner {
    return new Planner(snapshot, {
      file: this.file,
      prune: this.order.prune,
      isNewSecret: (step, key) => this.isSentSecret(step, key) === false,
      formerOf: (step) => this.ledger.get(keyOf(step))?.former,
      // However a unit is spelled, it differs, and that is all that a check has to know.
      resolveUnit: (typed, { old }) =>
        this.input.check && textOf(old.business_unit).toLowerCase() !== typed.toLowerCase()
          ? typed
          : this.#resolveUnit(typed),
      fixForDuplicates: ({ key, secrets }, duplicates) => {
        const [useless] = secrets?.lostAmong(this, duplicates) ?? [];
        const command = this.session.command(key, "delete", useless ?? "ID");
        return secrets && (useless ? command : `delete the one whose secret no receiver has: ${command}`);
      },
    });
  }
}

/** What names a step's entry in the ledger. */
export function keyOf({ kind, entry, parent }: Step): string {
  return [parent && keyOf(parent), kind.key, entry && identityOfEntry(kind, entry)].join(" ");
}

export function respelled(kind: Kind, id: string, name: unknown): CliError {
  const key = nameKeyOf(kind);
  const message = `${id} was created for an entry of the file, but the platform spells its ${wordsFor(key)} ${textOf(name)}`;
  return new CliError(Exit.failure, `${key}_respelled`, message, {
    fix: "use that spelling in the file, or other machines will create it again",
  });
}
