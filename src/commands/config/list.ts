import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { PROJECT_FILE } from "../../features/config/project-search.ts";
import { type ListView, textOf } from "../../terminal/view.ts";
import { ON_THIS_MACHINE, type Row, rowsOf, warnOfProblems } from "./parts/rows.ts";

export default defineCommand({
  summary: "List the settings, and where each value comes from",
  about:
    `A flag beats a variable, then the project, then your own config. A project's file is the nearest ${PROJECT_FILE}, ` +
    "up to the repository's root.",
  ...ON_THIS_MACHINE,
  input: { project: flag.toggle("List only what the project's file sets") },
  examples: ["pentestctl config list", "pentestctl config list --project --json"],

  async run(context, { project }) {
    const { out, preferences } = context;
    warnOfProblems(context, preferences);
    const rows = rowsOf(context, project);
    const columns: ListView<Row>["columns"] = [
      { header: "Key", value: ({ key }) => key, kind: "id" },
      { header: "Value", value: ({ value }) => textOf(value), kind: "id" },
      { header: "Source", value: ({ source }) => source },
      { header: "From", value: ({ from }) => from },
      { header: "Note", value: ({ note }) => note },
    ];
    // A person gets each file's path once, below the table.
    const forPeople = columns
      .filter(({ header }) => header !== "From")
      .map((column) => (column.header === "Source" ? { ...column, value: placeOf } : column));
    const files = [
      `Project: ${preferences.project.path ?? `no ${PROJECT_FILE} here`}`,
      ...(project ? [] : [`User: ${preferences.userFile.path}`]),
    ];
    await out.list(rows, { columns, forPeople, summary: out.isForPeople ? files : [] });
  },
});

function placeOf({ value, source, from }: Row): unknown {
  if (value === null) return "not set";
  return source === "flag" || source === "variable" ? from : source;
}
