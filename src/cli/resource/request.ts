import { type Operation, type Route, routeWith, scopesOf } from "../../api/operations.ts";
import type { PlainRecord } from "../../api/records.ts";
import type { Api, ApiRequest, Query } from "../../http/client.ts";
import { isRead } from "../../http/transport.ts";
import { nameAndId } from "../../terminal/view.ts";
import { isCatalog } from "../catalog.ts";
import type { Command } from "../command.ts";
import type { Context } from "../context.ts";
import { type Flags, nameIn } from "../input.ts";
import { connect, type Session } from "../session.ts";
import { chooseRecord } from "../steps/choosing.ts";
import { type FieldFlags, narrowed, readFields, type Values } from "./fields.ts";

/** A command that is one request. */
export interface RequestSpec
  extends Pick<Command, "summary" | "about" | "examples" | "requires" | "notReadOnly"> {
  operation: Operation;
  /** What fills each `{place}` of the path, in their order. */
  path?: Flags;
  /** The query of a GET or DELETE, and otherwise the body. */
  fields?: FieldFlags;
  /** Sent with every use. */
  fixed?: Values;
  /** Other requests that it cannot do without, so it needs their scopes too. */
  alsoNeeds?: Operation[];
  /** Other requests that it may send, and can do without. */
  alsoSends?: Operation[];
}

/** A request, with all that it names looked up. */
export interface Call extends Session {
  context: Context;
  request: ApiRequest & Route;
  /** What fills the path. */
  ids: string[];
  values: Values;
  /** The last record that the path names: "the domain shop.example (dom_1)". */
  subject: string;
  /** That record, if its list was read on the way. */
  record?: Values;
  /** For a create: the records beside the new one, if a guard has read them. */
  existing?: PlainRecord[];
}

/** All of a command but its effect and `run`. */
export function declared(spec: RequestSpec, more: Flags = {}): Omit<Command, "effect" | "run"> {
  const { summary, about, examples, requires, notReadOnly, operation, alsoNeeds = [], alsoSends = [] } = spec;
  const scopes = scopesOf(operation, ...alsoNeeds);
  const operations = [operation, ...alsoNeeds, ...alsoSends];
  const input = { ...spec.path, ...spec.fields, ...more };
  return { summary, about, examples, requires, notReadOnly, scopes, operations, input };
}

export async function prepare(
  context: Context,
  { operation, path = {}, fields = {}, fixed }: Pick<RequestSpec, "operation" | "path" | "fields" | "fixed">,
): Promise<Call> {
  const session = await connect(context);
  const { ids, mayHoldSlash, ...named } = await readPath(context, session.api, path);
  const values = { ...fixed, ...(await readFields(context, session.api, fields, ids[0])) };

  const target = routeWith(operation, ids, mayHoldSlash);
  const inQuery = isRead(target) || target.method === "DELETE";
  const hasBody = !inQuery && (!!fixed || Object.values(fields).some(({ isUnsent }) => !isUnsent));
  const request = {
    ...target,
    query: inQuery ? asQuery(values) : undefined,
    body: hasBody ? values : undefined,
  };
  return { ...session, ...named, context, request, ids, values };
}

async function readPath(
  context: Context,
  api: Api,
  path: Flags,
): Promise<Pick<Call, "ids" | "subject" | "record"> & { mayHoldSlash?: boolean }> {
  let named: Awaited<ReturnType<typeof readPath>> = { ids: [], subject: "" };
  for (const [key, one] of Object.entries(path)) {
    const { completes: catalog, isArgument } = narrowed(one, named.ids[0] ?? "");
    const typed = context.invocation.input[key]?.toString();
    if (!isCatalog(catalog)) {
      named = { ...named, ids: [...named.ids, typed ?? ""], subject: named.subject || (typed ?? "") };
      continue;
    }
    const missing = isArgument ? undefined : nameIn(path, key);
    const { id, record } = await chooseRecord(context, api, catalog, typed, missing);
    named = {
      ids: [...named.ids, id],
      subject: `the ${catalog.noun} ${nameAndId(record && catalog.name?.(record), id)}`,
      record: record && { ...record },
      mayHoldSlash: catalog.idsHoldSlashes,
    };
  }
  return named;
}

/** Every list that these routes take is one value with commas. */
function asQuery(values: Values): Query {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, String(value)]));
}
