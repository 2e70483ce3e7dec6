import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { CliError, Exit } from "../../errors.ts";
import { inertLine } from "../../terminal/inert.ts";
import { otherFields } from "../../terminal/view.ts";
import { keyArgument, ON_THIS_MACHINE, rowsOf, warnOfProblems } from "./rows.ts";

export default defineCommand({
  summary: "Print the value of one setting",
  about:
    "Prints the value that is in force, and exits 6 if there is none. JSON also says where it comes from.",
  ...ON_THIS_MACHINE,
  input: {
    key: keyArgument,
    project: flag.toggle("Print the value in the project's file, and not the one in force"),
  },
  examples: ["pentestctl config get read-only"],

  async run(context, { key, project }) {
    const { out, say, preferences } = context;
    warnOfProblems(context, preferences);
    const row = rowsOf(context, project).find((one) => one.key === key);
    if (!row || row.value === null) {
      throw new CliError(Exit.notFound, "not_set", `${key} is not set${project ? " in a project here" : ""}`);
    }
    if (out.isFormatChosen) return out.record(row, { title: key, fields: otherFields({ ...row }, "") });
    await out.write(`${inertLine(String(row.value))}\n`);
    if (row.note) say.line(`${key}: ${row.note}`, "muted");
  },
});
