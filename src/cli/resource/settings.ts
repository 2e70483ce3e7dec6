import type { Scope } from "../../auth/scopes.ts";
import type { Operation } from "../../http/address.ts";
import type { Effect } from "../../http/read-back.ts";
import { reflects } from "../../http/read-back.ts";
import { Anything, unwrap } from "../../http/response.ts";
import { asRecord } from "../../input/json.ts";
import type { Command } from "../command.ts";
import { flagName } from "../input.ts";
import { either } from "./either.ts";
import { showing } from "./reads.ts";
import type { Call, RequestSpec } from "./request.ts";
import { type WriteSpec, writing } from "./writes.ts";

export interface SettingsSpec
  extends Omit<RequestSpec, "operation" | "scopes">,
    Pick<WriteSpec, "effect" | "question" | "before" | "envelope"> {
  /** "PR review settings" */
  noun: string;
  /** The request that changes them. A GET of the same path reads them. */
  operation: Operation;
  scopes: { read: Scope; write: Scope };
}

/** A command that shows some settings, or changes those that its flags name. */
export function settings({ noun, fields, scopes, effect, question, before, ...rest }: SettingsSpec): Command {
  const spec = { envelope: "settings", ...rest };
  const read = spec.operation.replace(/^\w+/, "GET") as Operation;
  const title = noun.replace(/^./, (first) => first.toUpperCase());
  return either(
    showing({ ...spec, operation: read, scopes: [scopes.read], title }),
    writing({
      ...spec,
      fields,
      effect,
      question,
      before,
      scopes: [scopes.write],
      examples: [],
      proof: (call) => readsTheSame(call, spec.envelope),
      checkWith: (call) => sameWithoutChanges(call, spec),
      done: () => `Changed the ${noun}`,
    }),
  );
}

/** The words of this command with only what fills its path, which shows the settings. */
function sameWithoutChanges({ context, ids }: Call, { path = {} }: Pick<RequestSpec, "path">): string[] {
  const places = Object.entries(path).flatMap(([key, { isArgument }], at) =>
    isArgument ? [ids[at] ?? ""] : [flagName(key), ids[at] ?? ""],
  );
  return [...context.invocation.path.split(" "), ...places];
}

/** The proof of a change whose path can be read too, with the same names. */
export function readsTheSame({ request, values }: Call, envelope: string): Effect<unknown> {
  return {
    read: async (api) => unwrap(await api.get(request.path, Anything), envelope),
    shows: (state) => reflects(asRecord(state), values),
  };
}
