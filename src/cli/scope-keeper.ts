import { type Grant, getGrant } from "../api/sessions.ts";
import type { StoredAccount } from "../auth/accounts.ts";
import {
  ASK_ABOUT_ROLE,
  currentRole,
  isWithinCeiling,
  remedyFor,
  unaskedIn,
  usableIn,
} from "../auth/grants.ts";
import type { Identity } from "../auth/identity.ts";
import { foreseenRefusal, notAskedFor, signInLacks, theScopes } from "../auth/missing-scopes.ts";
import { requirePinnedWorkspace } from "../auth/refusals.ts";
import { type CliError, Exit, ignoring, unlessStopped } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { shared, union, without } from "../input/sets.ts";
import type { Context } from "./context.ts";
import { ElevatedRun } from "./elevated-run.ts";
import type { Needs } from "./needs.ts";
import { readOnlyRefusal } from "./read-only.ts";

type Answer = "once" | "permanently" | "no";

/** Makes sure that a browser sign-in has the scopes that the command needs, or says which it lacks. */
export class ScopeKeeper {
  readonly elevatedRun: ElevatedRun;
  readonly #needed: string[];
  #vital: string[];
  /** A batch meets the same refusal many times at once, so each waits for the one before it. */
  #last: Promise<CliError | undefined> = Promise.resolve(undefined);
  #checked: Promise<void> | undefined;
  #hasWidened = false;

  constructor(
    private readonly context: Context,
    private readonly api: Api,
    private readonly identity: Identity,
    private readonly stored: StoredAccount,
    needs: Needs,
  ) {
    this.#needed = needs.all;
    this.#vital = needs.vital;
    this.elevatedRun = new ElevatedRun(context, api, stored, this.#needed);
  }

  /** Fails now if the command would be refused later. Where the platform does not tell, its first refusal will. */
  check(): Promise<void> {
    this.#checked ??= this.#check();
    return this.#checked;
  }

  /** The same, once the run knows that it cannot do without these. */
  require(scopes: string[]): Promise<void> {
    if (without(scopes, this.#vital).length > 0) this.#checked = undefined;
    this.#vital = union(this.#vital, scopes);
    return this.check();
  }

  async #check(): Promise<void> {
    const { globals } = this.context;
    const grant = await getGrant(this.api).catch(unlessStopped).catch(ignoring(Exit.signIn));
    if (!grant) return;
    await requirePinnedWorkspace(this.api, this.identity, grant.organization_id);
    const vital = without(this.#vital, grant.scopes);
    if (vital.length > 0) {
      const refusal = await this.#obtain(foreseenRefusal(vital), this.#needed, grant);
      if (refusal) throw refusal;
    } else if (globals.elevate) {
      // Another elevated run may have added these, and must not remove them while this one needs them.
      await this.elevatedRun.raise(shared(this.#needed, grant.scopes));
    }
  }

  /** The platform always grants some scopes. This refuses those that the user did not ask for at sign-in. */
  async requireAsked(scopes: string[]): Promise<void> {
    const grant = await getGrant(this.api);
    await requirePinnedWorkspace(this.api, this.identity, grant.organization_id);
    const unasked = shared(scopes, unaskedIn(grant, this.stored));
    if (unasked.length === 0) return;
    const refusal = await this.#obtain(foreseenRefusal(unasked), union(this.#needed, scopes), grant);
    if (refusal) throw refusal;
  }

  /** For a request that the platform refused. Resolves with nothing if it can be sent again. */
  onMissing(error: CliError, scope: string): Promise<CliError | undefined> {
    this.#last = this.#last.then(async (refusal) => {
      if (refusal?.details.missingScopes?.includes(scope)) return refusal;
      const grant = await getGrant(this.api).catch(() => undefined);
      if (this.#hasWidened && grant?.scopes.includes(scope)) return undefined;
      return this.#obtain(error, union(this.#needed, [scope]), grant);
    });
    return this.#last;
  }

  async #obtain(error: CliError, all: string[], grant: Grant | undefined): Promise<CliError | undefined> {
    const { api, stored, elevatedRun } = this;
    const { elevate } = this.context.globals;
    const { requiredScope: refused = "" } = error.details;
    // A scope that this use can do without must not be the one that stops it.
    const fits = (scope: string): boolean => isWithinCeiling(grant, scope);
    const wanted = this.#vital.every(fits) && fits(refused) ? all.filter(fits) : all;
    const usable = grant && usableIn(grant, stored);
    const missing = wanted.filter((scope) => scope === refused || (usable && !usable.includes(scope)));
    const role = await currentRole(api);
    const remedy = remedyFor(stored, { grant, role }, missing, { isBrief: elevate });
    const answer = grant && remedy.obstacle === "none" ? await this.#choose(missing) : "no";
    if (answer === "no") {
      const isUnasked = grant && without(missing, unaskedIn(grant, stored)).length === 0;
      return isUnasked ? notAskedFor(error, missing, remedy.fix) : signInLacks(error, missing, remedy, role);
    }

    const withheld = await (answer === "once"
      ? elevatedRun.raise(wanted)
      : elevatedRun.addPermanently(missing));
    this.#hasWidened = true;
    if (withheld.length === 0) return undefined;
    const why = "the platform would not add more";
    return signInLacks(error, withheld, { obstacle: "role", why, fix: ASK_ABOUT_ROLE }, role);
  }

  async #choose(missing: string[]): Promise<Answer> {
    const { globals, ask, say, preferences } = this.context;
    if (globals.elevate && preferences.readOnly) {
      throw readOnlyRefusal(preferences.readOnly, `--elevate cannot add ${theScopes(missing)}`);
    }
    if (globals.elevate) return "once";
    if (!ask.available || preferences.readOnly) return "no";
    // The scope check normally runs before the first question, and this question is part of it.
    ask.beforeFirst = undefined;
    say.line(`This sign-in lacks ${theScopes(missing)}.`);
    const message = `Add ${missing.length > 1 ? "them" : "it"} and go on?`;
    return ask.pickOne<Answer>({ message, flag: "--elevate" }, [
      {
        name: "Yes, just this once",
        value: "once",
        description: "As --elevate does. Until the command ends, your other terminals have them too.",
      },
      { name: "Yes, from now on", value: "permanently", description: "As `scopes add` does." },
      { name: "No", value: "no" },
    ]);
  }
}
