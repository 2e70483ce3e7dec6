import { CliError, Exit, fixIfUnknown } from "../../errors.ts";
import { type Effect, requireApplied, settle } from "../../http/read-back.ts";
import { Anything, failureIn } from "../../http/response.ts";
import { asRecord, isRecord } from "../../input/json.ts";
import { secretsIn, withoutSecrets } from "../../terminal/masking.ts";
import type { Command } from "../command.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";
import { omit, showAnswer } from "../steps/answer.ts";
import type { Values } from "./fields.ts";
import { type Call, declared, prepare, type RequestSpec } from "./request.ts";

/** What an answer says that the exit code says too. */
const ACKNOWLEDGEMENTS = ["success", "ok"];

export interface WriteSpec extends RequestSpec {
  /** By default `write`. */
  effect?: "destroy" | "spend";
  /** What it asks first. Whatever destroys, spends or publishes does. */
  question?(call: Call): string;
  /** It only tries something out, so an answer that says no is exit 3, and leaves nothing in doubt. */
  isCheck?: boolean;
  /** Only a person is asked, so a script needs no `--yes`. */
  asksOnlyPeople?: boolean;
  /** Runs before the question. It may refuse, or add to the call's values. */
  before?(call: Call): Promise<void> | void;
  /** Refuses a second run. It comes after the question, so that no lock is held while a person decides. */
  guard?(call: Call): Promise<void>;
  /** How the write shows in what can be read, so that a lost answer can be settled. */
  proof?(call: Call): Effect<unknown>;
  /** How to find out whether it was made, where nothing proves that: the words of a command, or else a sentence. */
  checkWith(call: Call): string[] | string;
  /** The values that the answer must have, as far as it has those fields. By default those of a PATCH or PUT. */
  readsBack?(call: Call): Values;
  done(call: Call, answer: Values): Promise<string> | string;
  /** The field that the answer may be wrapped in. */
  envelope?: string;
  /** Shows the answer. By default that is all that came. */
  show?(call: Call, answer: Values): Promise<void>;
}

/** A command that makes one change. It is sent once, whatever becomes of the answer. */
export function writing(spec: WriteSpec): Command {
  const { question, effect = "write", asksOnlyPeople } = spec;
  const yes = asksOnlyPeople ? flag.toggle("Skip the confirmation prompt", { short: "-y" }) : flag.yes;
  return {
    ...declared(spec, question && { yes }),
    effect,
    async run(context, input) {
      const { ask, say, invocation } = context;
      const isApproved = !question || !!input.yes || (!!asksOnlyPeople && !ask.available);
      const requireConsent = (): void => ask.requireConsent(isApproved, `\`${invocation.path}\``);
      // A script is told what else a removal concerns before it is told to add --yes.
      if (effect !== "destroy" || !spec.before) requireConsent();
      const call = await prepare(context, spec);
      call.announce();
      await spec.before?.(call);
      requireConsent();
      if (question) await ask.consent(isApproved, question(call));
      await spec.guard?.(call);

      const answer = await send(call, spec);
      say.done(await spec.done(call, answer));
      await (spec.show ? spec.show(call, answer) : showResult(context, answer));
    },
  };
}

/** Resolves with the answer as a record, without the secrets that were sent. */
async function send(
  call: Call,
  { proof, checkWith, readsBack, isCheck, envelope = "" }: WriteSpec,
): Promise<Values> {
  const { context, api, request } = call;
  const check = checkWith(call);
  context.holdInterrupts("Waiting for the answer, since the request is on its way.");
  const sent = proof ? settle(api, request, proof(call)) : isCheck ? tryOut(call) : api.write(request);
  const found = await sent.catch(fixIfUnknown(typeof check === "string" ? check : call.command(...check)));
  const secrets = secretsIn(request.body);
  const answer = withoutSecrets(flattened(found, envelope), secrets);
  const changes = readsBack?.(call) ?? (/^(PATCH|PUT)$/.test(request.method) ? call.values : {});
  const visible = Object.entries(changes).filter(([, value]) => !secrets.includes(String(value)));
  requireApplied(answer, undefined, Object.fromEntries(visible));
  return answer;
}

async function tryOut({ api, request }: Call): Promise<unknown> {
  const answer = withoutSecrets(await api.json(request, Anything), secretsIn(request.body));
  const { valid, verified } = asRecord(answer);
  const failure = failureIn(
    valid === false || verified === false ? { ...asRecord(answer), ok: false } : answer,
  );
  if (failure)
    throw new CliError(Exit.checkFailed, "check_failed", `the platform's check failed: ${failure}`);
  return answer;
}

/** The one record in an envelope, together with what is beside it. */
export function flattened(found: unknown, envelope: string): Values {
  const whole = Array.isArray(found) ? { items: found } : asRecord(found);
  const [inner, ...more] = [whole[envelope]].flat();
  return isRecord(inner) && more.length === 0 ? { ...omit(whole, [envelope]), ...inner } : whole;
}

/** A record that was only taken off its parent is `detached`. */
export async function showDeleted({ context, ids }: Call, answer: Values): Promise<void> {
  if (context.out.isJson) return context.out.record({ id: ids.at(-1), ...answer, deleted: !answer.detached });
  await showResult(context, omit(answer, ["id", "deleted", "detached"]));
}

/** JSON always gets a record. A person gets none if it would tell nothing. */
export async function showResult(context: Context, answer: Values): Promise<void> {
  const isEmpty = Object.keys(omit(answer, ACKNOWLEDGEMENTS)).length === 0;
  if (isEmpty && !context.out.isJson) return;
  await showAnswer(context, answer, { title: "The platform's answer", known: ACKNOWLEDGEMENTS });
}
