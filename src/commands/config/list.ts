import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { PROJECT_FILE } from "../../config/project-search.ts";
import { type Column, textOf } from "../../terminal/view.ts";
import { ON_THIS_MACHINE, type Row, rowsOf, warnOfProblems } from "./rows.ts";

export default defineCommand({
  summary: "List the settings, and where each value comes from",
  about:
    `A flag overrides a variable, which overrides the project's file, which overrides your own config. A project's file is the nearest ${PROJECT_FILE}, ` +
    "up to the repository's root; read-only, workspace and account are inherited from the files above it.",
  ...ON_THIS_MACHINE,
  input: { project: flag.toggle("List only what the project's file sets") },
  examples: ["pentestctl config list", "pentestctl config list --project --json"],

  async run(context, { project }) {
    const { out, preferences, settings } = context;
    warnOfProblems(context, preferences);
    const rows = rowsOf(context, project);
    if (!out.isForPeople || settings.columns) return out.list(rows, { columns: COLUMNS });
    const files = [
      `Project: ${preferences.project.path ?? `no ${PROJECT_FILE} here`}`,
      ...(project ? [] : [`User: ${preferences.userFile.path}`]),
    ];
    const columns = ["Key", "Value", "Source", "Note"].map((header, at) => ({
      header,
      value: (cells: unknown[]) => cells[at],
    }));
    await out.list(rows.flatMap(linesOf), { columns, summary: files });
  },
});

const COLUMNS: Column<Row>[] = [
  { header: "Key", value: ({ key }) => key, kind: "id" },
  { header: "Value", value: ({ value }) => textOf(value) },
  { header: "Source", value: ({ source }) => source },
  { header: "From", value: ({ from }) => from },
  { header: "Note", value: ({ note }) => note },
];

/** For a person, each scope has a line, so that none of a project's is cut off. */
function linesOf({ key, value, source, from, note }: Row): unknown[][] {
  const [first, ...more] = [value].flat().map(textOf);
  const place = value === null ? "not set" : source === "flag" || source === "variable" ? from : source;
  return [[key, first, place, note], ...more.map((scope) => ["", scope])];
}
