import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { proveSavable, saveFile } from "../../cli/steps/saving.ts";
import { READS_VULNERABILITIES } from "../../domain/vulnerabilities/flags.ts";
import { FIGURE_FLAGS, gatherFigures } from "../../domain/vulnerabilities/steps/figures.ts";
import { countOf } from "../../domain/vulnerabilities/views.ts";
import { recordOf } from "../../domain/vulnerabilities/vulnerability.ts";
import { CliError, Exit, usageError } from "../../errors.ts";
import { HTML_FORM } from "../../terminal/document-html.ts";
import { MARKDOWN_FORM } from "../../terminal/document-markdown.ts";
import { present } from "../../terminal/words.ts";
import { documentOf, entryOf, tableRowOf } from "./report/document.ts";

/** The entries are kept in memory until the tables above them are known. No browser opens a larger page anyway. */
const MAX_MIB = 512;

export default defineCommand({
  summary: "Write a report of the open vulnerabilities, as HTML or Markdown",
  about:
    "One document for an auditor: a summary, the charts of `vulns stats`, and then each vulnerability in full. It loads " +
    "and runs nothing, and prints well from a browser. It holds the evidence of each, so only you can read the file.",
  ...READS_VULNERABILITIES,
  input: {
    output: flag.required(flag.file("The file to write, whose name ends in .html or .md")),
    ...FIGURE_FLAGS,
  },
  examples: [
    "pentestctl vulns report --sla critical=7d,high=30d --output findings.html",
    "pentestctl vulns report --domain shop.acme.example --output findings.md",
  ],

  async run(context, input) {
    const { out, say, progress, clock } = context;
    const { output } = input;
    const form = /\.html?$/i.test(output) ? HTML_FORM : /\.(md|markdown)$/i.test(output) && MARKDOWN_FORM;
    if (!form)
      throw usageError(`--output must end in .html or .md, which says what to write; ${output} does not`);
    await proveSavable(output);
    const { api, identity } = await connect(context);
    const figures = await gatherFigures(context, api, input);
    const { reader, stats, counted, rules } = figures;
    if (stats.total === 0 && stats.warnings) {
      const fix = input.scan ? "leave out --scan, and name the asset" : "scan it first";
      throw new CliError(Exit.failure, "untested", "no report was written, since it would look clean", {
        fix,
      });
    }

    // A report that lacks a finding's detail would look whole, so any failure ends the run.
    let [done, size] = [0, 0];
    const entries = await progress.counting("Reading", (report) =>
      Promise.all(
        counted.map(async (vulnerability, index) => {
          const { finding: row } = vulnerability.newest;
          const detail = await reader.requireDetail(row);
          report(++done, stats.total);
          const finding = recordOf(vulnerability, { ...row, ...detail });
          const bytes = Buffer.from(form.entry(entryOf(finding, vulnerability), index));
          size += bytes.length;
          if (size <= MAX_MIB * 2 ** 20) return { tableRow: tableRowOf(finding), bytes };
          const fix = "write one for each asset, with --domain or --repo";
          const message = `the report is over the limit of ${MAX_MIB} MiB`;
          throw new CliError(Exit.failure, "report_too_large", message, { fix });
        }),
      ),
    );
    const source = present([identity.stored?.signIn.workspace?.name, new URL(identity.baseUrl).host]).join(
      " at ",
    );
    const tableRows = entries.map(({ tableRow }) => tableRow);
    const [before, after] = form.frame(documentOf(figures, tableRows, source, clock.now()));
    context.holdInterrupts();
    await saveFile(output, [before, ...entries.map(({ bytes }) => bytes), after]);
    say.done(`Saved ${output}, with ${countOf(rules, stats.total, figures.kind)}`);
    for (const note of figures.notes) say.line(note, "muted");
    const { total, by_severity, dependencies_left_out } = stats;
    if (out.isJson) await out.record({ output, total, by_severity, dependencies_left_out });
  },
});
