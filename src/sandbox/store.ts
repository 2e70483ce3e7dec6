import { type Call, found } from "./http/call.ts";
import type { Workspace } from "./model.ts";

/** What an area keeps for each workspace, made on first use. A request stands for its caller's workspace. */
export function perWorkspace<T>(make: (workspace: Workspace) => T): (owner: Workspace | Call) => T {
  const kept = new WeakMap<Workspace, T>();
  return (owner) => {
    const workspace = "var" in owner ? owner.var.workspace : owner;
    if (!kept.has(workspace)) kept.set(workspace, make(workspace));
    return kept.get(workspace) as T;
  };
}

/** The records of one kind, oldest first. Only the first workspace starts with the samples. */
export function records<T>(samples: (acme: Workspace) => T[]) {
  return perWorkspace((workspace) =>
    workspace === workspace.platform.workspaces[0] ? samples(workspace) : [],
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
