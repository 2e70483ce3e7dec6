import { fillTemplate } from "../http/address.ts";
import type { ListRequest } from "../http/lists.ts";
import { union } from "../input/sets.ts";
import { ROUTES } from "./routes.ts";
import type { Scope } from "./scopes.ts";

// What follows from the table of routes: requests, scopes, and the types that catch a mistyped route.

type Table = typeof ROUTES;

export type Operation = keyof Table;

/** The operations that say how they page. */
export type ListOperation = { [K in Operation]: Table[K]["length"] extends 2 ? never : K }[Operation];

/** The first parts of the keys that end in this verb: `Having<"create">` includes "webhooks". */
export type Having<Verb extends string, K = Operation> = K extends `${infer Name}.${Verb}` ? Name : never;

/** One string for each `{place}` in a path. */
type Ids<Path> = Path extends `${string}{${string}}${infer Rest}` ? [string, ...Ids<Rest>] : [];

/** What an operation contributes to a request. The caller adds the query or the body. */
export interface Route extends ListRequest {
  method: string;
}

export const OPERATIONS = Object.keys(ROUTES) as Operation[];

/** As the API's reference writes it: "GET /scans/{scanId}". */
export const endpointOf = (operation: Operation): string => ROUTES[operation][0];

export const isReading = (operation: Operation): boolean => endpointOf(operation).startsWith("GET ");

export function scopesOf(...operations: Operation[]): Scope[] {
  const scopes = operations.map((operation) => ROUTES[operation][1].replace("?", ""));
  return union(scopes).filter((scope): scope is Scope => scope !== "none");
}

/** The operation, with its path still a template. */
export function unfilled(operation: Operation): Route {
  const [endpoint, , paging, field] = ROUTES[operation];
  const [method = "", path = ""] = endpoint.split(" ");
  const rows = field?.endsWith("?") ? { likelyKey: field.slice(0, -1) } : { listKey: field };
  return { method, path, paging, ...rows };
}

/** The request for an operation. It takes as many ids as the path has places. */
export function route<K extends Operation>(operation: K, ...ids: Ids<Table[K][0]>): Route {
  return routeWith(operation, ids);
}

/** The same, where the operation is known only at run time. */
export function routeWith(operation: Operation, ids: readonly string[], mayHoldSlash = false): Route {
  const template = unfilled(operation);
  return { ...template, path: fillTemplate(template.path, ids, mayHoldSlash) };
}
