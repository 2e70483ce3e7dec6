import { allNodes } from "../../src/cli/walk.ts";
import { TREE } from "../../src/tree.ts";

export const ALL_COMMANDS = await Promise.all(
  allNodes(TREE)
    .filter(([, node]) => node.load)
    .map(async ([path, { summary, load }]) => ({ path, summary, command: (await load()).default })),
);
