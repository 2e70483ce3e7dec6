import { type Call, found } from "./http/call.ts";
import type { Workspace } from "./model.ts";
import type { Platform } from "./platform.ts";

/** What an area keeps for each workspace, made when it is first wanted. */
export function perWorkspace<T>(make: (workspace: Workspace, platform: Platform) => T) {
  const kept = new WeakMap<Workspace, T>();
  return (platform: Platform, workspace: Workspace): T => {
    if (!kept.has(workspace)) kept.set(workspace, make(workspace, platform));
    return kept.get(workspace) as T;
  };
}

/** The records of one kind, oldest first. Only the first workspace starts with the samples. */
export function records<T>(samples: (acme: Workspace, platform: Platform) => T[]) {
  return perWorkspace((workspace, platform) =>
    workspace === platform.workspaces[0] ? samples(workspace, platform) : [],
  );
}

export function withId<T extends { id: string }>(
  rows: readonly T[],
  wanted: string | undefined,
  noun: string,
): T {
  return found(
    rows.find(({ id }) => id === wanted),
    noun,
  );
}

/** The record that a parameter of the path names. */
export function named<T extends { id: string }>(call: Call, rows: T[], noun: string, parameter = "id"): T {
  return withId(rows, call.req.param(parameter), noun);
}

export function remove<T>(rows: T[], row: T): void {
  rows.splice(rows.indexOf(row), 1);
}
