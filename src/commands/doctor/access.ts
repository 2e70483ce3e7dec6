import { endpointOf, type Operation } from "../../api/operations.ts";
import type { Scope } from "../../api/scopes.ts";
import { workspaceHeader } from "../../auth/config.ts";
import { type Caller, describeCaller } from "../../auth/describe.ts";
import { expiryState } from "../../auth/expiry.ts";
import { usableIn } from "../../auth/grants.ts";
import type { Identity } from "../../auth/identity.ts";
import { GIVE_PREFIX, isPinEnforced } from "../../auth/pin.ts";
import { loginCommand } from "../../auth/printed-commands.ts";
import { canRead } from "../../auth/probe.ts";
import { requirePinnedWorkspace } from "../../auth/refusals.ts";
import { isWriteScope } from "../../auth/scopes.ts";
import type { NamedCommand } from "../../cli/command.ts";
import { CliError, toCliError } from "../../errors.ts";
import type { Api, Query } from "../../http/client.ts";
import { without } from "../../input/sets.ts";
import { type Diagnosis, fail, failure, pass, skip, warn } from "./result.ts";

type Probe = [Operation, query?: Query];

/** For the read scopes that no list command needs on its own. */
const OTHER_PROBES: [Scope, Probe][] = [
  ["dependencies:read", ["findings.list", { finding_type: "dependency" }]],
  ["integrations:read", ["integrations.overview"]],
];

/** A harmless request for each read scope: that of the first command which needs only it, and takes no id. */
export function readProbes(commands: NamedCommand[]): Map<Scope, Probe> {
  const probes = new Map<Scope, Probe>();
  for (const { command } of commands) {
    const [scope, ...others] = command.scopes;
    const [operation] = command.operations;
    if (!scope || !operation || others.length > 0 || command.effect !== "read" || isWriteScope(scope))
      continue;
    if (!probes.has(scope) && !endpointOf(operation).includes("{")) probes.set(scope, [operation]);
  }
  return new Map([...probes, ...OTHER_PROBES]);
}

/** `undefined` where it cannot be known. */
type Holds = (scope: string) => boolean | undefined;

/** What the platform makes of the credential. */
export async function checkAccess(
  api: Api,
  identity: Identity,
  commands: NamedCommand[],
): Promise<Diagnosis[]> {
  const described = await describeCaller(api, identity).catch(toCliError);
  if (described instanceof CliError) {
    const check = described.code === "workspace_session_changed" ? "workspace" : "sign-in";
    return [failure(check, described, "try again later")];
  }
  const { caller, grant } = described;
  const { organization_id, role } = caller;
  const workspace = await requirePinnedWorkspace(api, identity, organization_id).then(
    () =>
      organization_id
        ? pass("workspace", `${organization_id}${role ? `, as ${role}` : ""}`)
        : skip("workspace", "a service key does not tell it"),
    (error: unknown) => failure("workspace", error, "pentestctl workspaces list"),
  );
  const usable = grant && identity.stored ? usableIn(grant, identity.stored) : grant?.scopes;
  const [scopeResult, holds] = usable
    ? [pass("scopes", usable.join(", ")), (scope: string) => usable.includes(scope)]
    : await probeScopes(api, commands);
  return [
    pass("sign-in", "the platform accepts it"),
    workspace,
    await checkPin(api, identity),
    checkExpiry(caller, identity, api.options.clock.now()),
    scopeResult,
    ...checkCommands(commands, holds),
  ];
}

function checkExpiry({ expires_at }: Caller, { stored }: Identity, now: number): Diagnosis {
  if (!expires_at || !stored) return skip("expiry", "the platform does not tell it");
  return expiryState(expires_at, now) === "active"
    ? pass("expiry", expires_at)
    : warn("expiry", `soon: ${expires_at}`, loginCommand(stored));
}

async function probeScopes(api: Api, commands: NamedCommand[]): Promise<[Diagnosis, Holds]> {
  const probe = async ([scope, [operation, query]]: [Scope, Probe]) =>
    [scope, await canRead(api, operation, query).catch(() => undefined)] as const;
  const held = new Map<string, boolean | undefined>(await Promise.all([...readProbes(commands)].map(probe)));
  // Its probe needs both scopes, so without the first it tells nothing of the second.
  if (!held.get("vulnerabilities:read")) held.set("dependencies:read", undefined);
  const named = (wanted: boolean | undefined): string[] =>
    [...held].filter(([, has]) => has === wanted).map(([scope]) => scope);
  const parts = [
    ["has", named(true)],
    ["lacks", named(false)],
    ["unknown:", [...named(undefined), "every write scope"]],
  ] as const;
  const detail = parts
    .filter(([, list]) => list.length > 0)
    .map(([word, list]) => `${word} ${list.join(", ")}`);
  return [pass("scopes", detail.join("; ")), (scope) => held.get(scope)];
}

/** Narrow scopes are a choice, so commands that they rule out are no failure. */
function checkCommands(commands: NamedCommand[], holds: Holds): Diagnosis[] {
  const groups = { allowed: [] as string[], "not allowed": [] as string[], unknown: [] as string[] };
  for (const { path, command } of commands) {
    if (command.scopes.length === 0) continue;
    const answers = without(command.scopes, command.spareScopes ?? []).map(holds);
    groups[
      answers.includes(false) ? "not allowed" : answers.includes(undefined) ? "unknown" : "allowed"
    ].push(path);
  }
  return Object.entries(groups)
    .filter(([, paths]) => paths.length > 0)
    .map(([name, paths]) => (name === "allowed" ? pass : skip)(`commands ${name}`, paths.join(", ")));
}

async function checkPin(api: Api, { headerPrefix, pin }: Identity): Promise<Diagnosis> {
  const check = "workspace pin";
  const header = workspaceHeader(headerPrefix);
  const isEnforced = await isPinEnforced(api, header).catch(toCliError);
  if (isEnforced instanceof CliError) return skip(check, isEnforced.message);
  if (isEnforced) return pass(check, `the platform refuses a wrong ${header}`);
  if (isEnforced === undefined) return skip(check, "trying it needs scans:read");
  return (pin ? fail : warn)(
    check,
    `the platform takes no notice of ${header}, so a read cannot be held to its workspace`,
    `${GIVE_PREFIX}; login remembers it`,
  );
}
