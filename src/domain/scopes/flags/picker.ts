import type { ScopeRequest } from "../../../api/sessions.ts";
import type { Profile } from "../../../auth/profiles.ts";
import type { Context } from "../../../cli/context.ts";
import type { Choice, Question } from "../../../terminal/prompts.ts";
import { requestChosen } from "./profiles.ts";

/** Asks for one profile or several. `others` are further answers, offered last. */
export async function pickProfiles<Other extends string = never>(
  context: Context,
  question: Question,
  others: Choice<Other>[] = [],
  profiles = context.preferences.profiles,
): Promise<ScopeRequest | Other> {
  const { ask } = context;
  const several: Choice<"several"> = { name: "Combine several...", value: "several" };
  const choices = [...profiles.map(choiceOf), several, ...others];
  const one = await ask.pickOne<Profile | Other | "several">(question, choices);
  if (typeof one === "object") return requestChosen(context, [one]);
  if (one !== "several") return one;
  const combinable = profiles.filter(({ scopes }) => scopes).map(choiceOf);
  return requestChosen(context, await ask.pickMany({ ...question, message: "Which profiles?" }, combinable));
}

function choiceOf(profile: Profile): Choice<Profile> {
  const { name, purpose, scopes } = profile;
  return {
    name: `${name.padEnd(12)} ${purpose}`,
    short: name,
    value: profile,
    description: scopes?.join(", "),
  };
}
