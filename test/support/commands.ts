import { TREE } from "../../src/commands/tree.ts";
import { allNodes } from "../../src/commands/walk.ts";

export const ALL_COMMANDS = await Promise.all(
  allNodes(TREE)
    .filter(([, node]) => node.load)
    .map(async ([path, { summary, load }]) => ({ path, summary, command: (await load()).default })),
);
