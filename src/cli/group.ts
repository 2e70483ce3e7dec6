import BUILT_SUMMARIES from "./built-summaries.ts";
import type { Command, NamedCommand } from "./command.ts";

/** A value, or the import of the module whose default it is. A run loads only the branch that it needs. */
type Lazy<T> = T | (() => Promise<{ default: T }>);

export type Node = Command | Group;

export interface Group {
  summary: string;
  members: Lazy<Members>;
}

/** A group's commands and inner groups, by the word that is typed. */
export type Members = Record<string, Lazy<Node> | { heading: string; isBrief?: boolean; node: Lazy<Node> }>;

export const group = (summary: string, members: Lazy<Members>): Group => ({ summary, members });

export const isGroup = (node: Node): node is Group => "members" in node;

/** Lists some members under a heading in help. */
export function under(heading: string, members: Record<string, Lazy<Node>>): Members {
  return Object.fromEntries(Object.entries(members).map(([name, node]) => [name, { heading, node }]));
}

/** Lists some members by their names alone, on one row. */
export function briefly(heading: string, members: Record<string, Lazy<Node>>): Members {
  return Object.fromEntries(
    Object.entries(members).map(([name, node]) => [name, { heading, isBrief: true, node }]),
  );
}

async function load<T extends object>(lazy: Lazy<T>): Promise<T> {
  return typeof lazy === "function" ? (await lazy()).default : lazy;
}

async function membersOf(
  group: Group,
): Promise<{ name: string; heading?: string; isBrief?: boolean; node: Lazy<Node> }[]> {
  return Object.entries(await load(group.members)).map(([name, member]) =>
    "heading" in member ? { name, ...member } : { name, node: member },
  );
}

export const pathTo = (parent: string, name: string): string => `${parent} ${name}`.trim();

export const helpCommand = (path: string): string => `${pathTo("pentestctl", path)} --help`;

export async function findMember(group: Group, word: string): Promise<Node | undefined> {
  const member = (await membersOf(group)).find(({ name }) => name === word);
  return member && load(member.node);
}

/** The members of the group at `path`, as help and Tab list them. */
export async function outlineOf(
  group: Group,
  path: string,
): Promise<{ name: string; heading?: string; isBrief?: boolean; summary: string }[]> {
  const entries = (await membersOf(group)).map(async ({ name, heading, isBrief, node }) => ({
    name,
    heading,
    isBrief,
    summary: BUILT_SUMMARIES[pathTo(path, name)] ?? (await load(node)).summary,
  }));
  return Promise.all(entries);
}

/** Every command at or below a node, however deep. */
export async function commandsIn(node: Node, path = ""): Promise<NamedCommand[]> {
  if (!isGroup(node)) {
    const inner = node.subcommands ? await commandsIn(group("", node.subcommands), path) : [];
    return [{ path, command: node }, ...inner];
  }
  const below = (await membersOf(node)).map(async (one) =>
    commandsIn(await load(one.node), pathTo(path, one.name)),
  );
  return (await Promise.all(below)).flat();
}
