import type { Command, Group, Node } from "./command.ts";

export interface LoadedCommand {
  path: string;
  summary: string;
  command: Command;
}

/** Every node with its path, parents first. The root's path is empty. */
export function allNodes(group: Group, path = ""): [path: string, node: Node][] {
  const below = Object.entries(group.children).flatMap(([name, node]): [string, Node][] => {
    const childPath = `${path} ${name}`.trim();
    return "children" in node ? allNodes(node, childPath) : [[childPath, node]];
  });
  return [[path, group], ...below];
}

export async function allCommands(tree: Group): Promise<LoadedCommand[]> {
  const loading = allNodes(tree).map(async ([path, node]) =>
    "load" in node ? [{ path, summary: node.summary, command: (await node.load()).default }] : [],
  );
  return (await Promise.all(loading)).flat();
}
