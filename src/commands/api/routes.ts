import { OPERATIONS, scopesOf, unfilled } from "../../api/operations.ts";
import { ROUTES } from "../../api/routes.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { commandsIn } from "../../cli/group.ts";
import { operationsOf } from "../../cli/needs.ts";
import { fold } from "../../input/values.ts";
import type { ListView } from "../../terminal/view.ts";

interface Listed {
  method: string;
  path: string;
  /** Null if it needs none. */
  scope: string | null;
  is_scope_assumed: boolean;
  is_list: boolean;
  command: string | null;
  commands: string[];
}

export default defineCommand({
  summary: "List the routes of the API, with their scopes and commands",
  about:
    "A route without a command can be called with `api`. A * marks a scope that the platform does not document, so it is a guess.",
  input: {
    word: flag.argument(flag.text("word", "Only routes with this in their method, path, scope or command")),
  },
  examples: ["pentestctl api routes", "pentestctl api routes schedules"],

  async run({ out, invocation }, { word = "" }) {
    const all = await commandsIn(invocation.tree);
    const senders = all.map(({ path, command }) => ({
      path,
      own: command.operations,
      sends: operationsOf({ ...command, moreOperations: undefined }, all),
    }));
    const rows = OPERATIONS.map((operation): Listed => {
      const { method, path, paging } = unfilled(operation);
      const [scope = null] = scopesOf(operation);
      const is_scope_assumed = ROUTES[operation][1].endsWith("?");
      // A command declares its main request first.
      const rank = ({ own }: { own: string[] }): number => own.indexOf(operation) >>> 0;
      const commands = senders
        .filter(({ sends }) => sends.includes(operation))
        .sort((a, b) => rank(a) - rank(b))
        .map(({ path }) => path);
      return {
        method,
        path,
        scope,
        is_scope_assumed,
        is_list: !!paging,
        command: commands[0] ?? null,
        commands,
      };
    });
    const fits = ({ method, path, scope, command }: Listed): boolean =>
      fold([method, path, scope, command].join(" ")).includes(fold(word));
    await out.list(rows.filter(fits), VIEW);
  },
});

const VIEW: ListView<Listed> = {
  empty: "No routes match.",
  columns: [
    { header: "Method", value: ({ method }) => method, kind: "id" },
    { header: "Path", value: ({ path }) => path, kind: "id" },
    { header: "Scope", value: ({ scope }) => scope },
    { header: "Command", value: ({ command }) => command },
  ],
  forPeople: [
    { header: "Route", value: ({ method, path }) => `${method} ${path}`, kind: "id" },
    {
      header: "Scope",
      value: ({ scope, is_scope_assumed }) => `${scope ?? "none"}${is_scope_assumed ? "*" : ""}`,
      kind: "id",
    },
    { header: "Command", value: ({ command }) => command, kind: "id" },
  ],
};
