import type { Group, Node } from "./command.ts";

/** Every node with its path, parents first. The root's path is empty. */
export function allNodes(group: Group, path = ""): [path: string, node: Node][] {
  const below = Object.entries(group.children).flatMap(([name, node]): [string, Node][] => {
    const childPath = `${path} ${name}`.trim();
    return "children" in node ? allNodes(node, childPath) : [[childPath, node]];
  });
  return [[path, group], ...below];
}
