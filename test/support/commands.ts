import { endpointOf } from "../../src/api/operations.ts";
import { commandsIn } from "../../src/cli/group.ts";
import { operationsOf } from "../../src/cli/needs.ts";
import { TREE } from "../../src/tree.ts";

export const ALL_COMMANDS = await commandsIn(TREE);

/** The commands that a shell line runs. */
export const commandsOn = (line) =>
  line.split(/ \| (?=pentestctl )/).map((part) => ({
    ...ALL_COMMANDS.findLast(({ path }) => `${part} `.startsWith(`pentestctl ${path} `)),
  }));

/** The lines that a wiretap records for an operation. */
export const patternOf = (operation) =>
  new RegExp(
    `^${endpointOf(operation)
      .replace("{signed_url}", "/storage/.*")
      .replace(/\{\w+\}/g, "[^/?]+")}(\\?|$)`,
  );

/** The requests that none of the commands declares. */
export function undeclared(requests, commands) {
  if (commands.some(({ command }) => command.anyRoute)) return [];
  const patterns = commands.flatMap(({ command }) => operationsOf(command, ALL_COMMANDS)).map(patternOf);
  return requests.map(({ line }) => line).filter((line) => !patterns.some((pattern) => pattern.test(line)));
}
