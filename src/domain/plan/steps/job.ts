import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { type Handover, type KeepInput, keepWords } from "../../../cli/steps/secret-place.ts";
import type { Api } from "../../../http/client.ts";
import { unitResolver } from "../../assets/flags/business-unit.ts";
import type { WorkspaceFile } from "../file.ts";
import { ApplyLedger } from "../ledger.ts";
import { domainKind, repoKind } from "../resources/assets.ts";
import type { Kind } from "../resources/kind.ts";
import { SentSecrets } from "../sent-secrets.ts";
import type { Planner } from "./planner.ts";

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
  /** The command that writes its files. */
  exporter: string;
  input: ApplyInput;
}

/** One run of `apply`: its file, and what it remembers. Make it under the lock, if the run may change something. */
export class Job {
  readonly api: Api;
  /** For a step that has begun. Ctrl-C does not stop it between its requests. */
  readonly writer: Api;
  readonly input: ApplyInput;
  readonly isDry: boolean;
  readonly ledger: ApplyLedger;
  readonly sent: SentSecrets;
  #resolveUnit: ReturnType<typeof unitResolver> | undefined;

  constructor(
    readonly context: Context,
    readonly session: Session,
    readonly order: Order,
    readonly file: WorkspaceFile,
    /** The kinds of this file. */
    readonly kinds: Kind[],
    readonly handover?: Handover,
  ) {
    const { configFolder, longTimeoutMs } = context.settings;
    this.api = session.api;
    this.writer = this.api.with({ signal: undefined });
    this.input = order.input;
    this.isDry = this.input.dryRun || this.input.check;
    this.ledger = new ApplyLedger(configFolder, this.api, longTimeoutMs);
    this.sent = new SentSecrets(configFolder, this.api, context.system.env);
  }

  /** Every plan of a run spells a unit as its first one did. */
  resolveUnit(typed: string, planner: Planner): Promise<string> {
    this.#resolveUnit ??= unitResolver(this.context, async () =>
      (await Promise.all([domainKind, repoKind].map((kind) => planner.rows(kind)))).flat(),
    );
    return this.#resolveUnit(typed);
  }

  get applyCommand(): string {
    const { context, session, order, input } = this;
    const { path, typed } = context.invocation;
    const prune = order.prune.length > 0 ? order.pruneWords(order.prune) : [];
    const flags = [...prune, ...(typed.newUnit ? ["--new-unit"] : []), ...keepWords(input), "--yes"];
    return session.command(...path.split(" "), input.file, ...flags);
  }
}
