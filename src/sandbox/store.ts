import { type Call, found } from "./http/call.ts";
import type { Workspace } from "./model.ts";

/** State that belongs to an object, and is made on first use. */
export function stateFor<K extends object, T>(make: (owner: K) => T): (owner: K) => T {
  const states = new WeakMap<K, T>();
  return (owner) => {
    if (!states.has(owner)) states.set(owner, make(owner));
    return states.get(owner) as T;
  };
}

/** State that an area keeps for each workspace. Given a request, it takes the caller's workspace. */
export function perWorkspace<T>(make: (workspace: Workspace) => T): (owner: Workspace | Call) => T {
  const stateOf = stateFor(make);
  return (owner) => stateOf("var" in owner ? owner.var.workspace : owner);
}

/** The records of one kind, oldest first. Only the first workspace starts with the samples. */
export function records<T>(samples: (acme: Workspace) => T[]) {
  return perWorkspace((workspace) =>
    workspace === workspace.platform.workspaces[0] ? samples(workspace) : [],
  );
}

/** The first row that passes the test, or a 404. */
export function firstOf<T>(rows: readonly T[], noun: string, test: (row: T) => boolean): T {
  return found(rows.find(test), noun);
}

export const withId = <T extends { id: string }>(
  rows: readonly T[],
  id: string | undefined,
  noun: string,
): T => firstOf(rows, noun, (row) => row.id === id);

/** The record that a parameter of the path names. */
export function named<T extends { id: string }>(call: Call, rows: T[], noun: string, parameter = "id"): T {
  return withId(rows, call.req.param(parameter), noun);
}

export function remove<T>(rows: T[], row: T): void {
  rows.splice(rows.indexOf(row), 1);
}

/** Removes the row, and answers 204. */
export function deleted<T>(rows: T[], row: T): Response {
  remove(rows, row);
  return new Response(null, { status: 204 });
}
