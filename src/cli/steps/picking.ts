import { listFindings, UNRESOLVED_STATUSES } from "../../api/findings.ts";
import { listScans } from "../../api/scans.ts";
import type { Workspace } from "../../api/sessions.ts";
import { listWebhooks } from "../../api/webhooks.ts";
import { PROFILE_NAMES, PROFILES, type ProfileName, profileScopes } from "../../auth/profiles.ts";
import { CliError, Exit } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import type { Choice } from "../../terminal/prompts.ts";
import { nameAndId, textOf } from "../../terminal/view.ts";
import type { Context } from "../context.ts";

// What a person is offered for a value that was left out. In a script each is exit 2, before any request.

const MOST_CHOICES = 100;

export async function pickId<T extends { id: string }>(
  { ask }: Context,
  noun: string,
  load: () => Promise<T[]>,
  describe: (item: T) => unknown[],
  flag = "<id>",
): Promise<string> {
  ask.requirePerson(`the ${noun}'s ${flag}`);
  const items = await load();
  if (items.length === 0) throw new CliError(Exit.notFound, "not_found", `there is no ${noun} to choose`);
  const choices = items.map((item) => ({ name: describe(item).map(textOf).join("  "), value: item.id }));
  return ask.pickOne({ message: `Which ${noun}?`, flag }, choices);
}

export function pickFinding(context: Context, api: Api): Promise<string> {
  const load = () => listFindings(api, { query: {}, statuses: UNRESOLVED_STATUSES }, MOST_CHOICES).all();
  return pickId(context, "finding", load, ({ id, display_number, severity, title }) => [
    id,
    `#${textOf(display_number)}`.padEnd(4),
    textOf(severity).padEnd(8),
    title,
  ]);
}

export function pickScan(context: Context, api: Api): Promise<string> {
  const load = () => listScans(api, { limit: MOST_CHOICES }).all();
  return pickId(context, "scan", load, ({ id, status, title }) => [id, textOf(status).padEnd(9), title]);
}

export function pickWebhook(context: Context, api: Api): Promise<string> {
  return pickId(
    context,
    "webhook",
    () => listWebhooks(api),
    ({ id, url }) => [id, url],
  );
}

export function pickWorkspace(
  { ask }: Context,
  workspaces: Workspace[],
  initial?: string,
): Promise<Workspace> {
  const choices = workspaces.map((workspace) => ({
    name: nameAndId(workspace.name, workspace.id) + (workspace.role ? `, ${workspace.role}` : ""),
    value: workspace,
  }));
  const question = { message: "Which workspace?", flag: "the workspace's id or name" };
  return ask.pickOne(
    question,
    choices,
    workspaces.find(({ id }) => id === initial),
  );
}

export async function pickProfiles({ ask }: Context, flag: string): Promise<ProfileName[]> {
  const choiceOf = (name: ProfileName): Choice<ProfileName> => ({
    name: `${name.padEnd(12)} ${PROFILES[name].purpose}`,
    short: name,
    value: name,
    description: profileScopes(name)?.join(", "),
  });
  const several: Choice<"several"> = { name: "Combine several...", value: "several" };
  const one = await ask.pickOne<ProfileName | "several">({ message: "Which scopes?", flag }, [
    ...PROFILE_NAMES.map(choiceOf),
    several,
  ]);
  return one !== "several"
    ? [one]
    : ask.pickMany({ message: "Which profiles?", flag }, PROFILE_NAMES.filter(profileScopes).map(choiceOf));
}
