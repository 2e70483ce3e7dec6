import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { proveSavable, saveFile } from "../../cli/steps/saving.ts";
import { MODEL_OPERATIONS, READS_VULNERABILITIES } from "../../domain/vulnerabilities/flags.ts";
import { FIGURE_FLAGS, gatherFigures } from "../../domain/vulnerabilities/steps/figures.ts";
import { countOf } from "../../domain/vulnerabilities/views.ts";
import { CliError, Exit, usageError } from "../../errors.ts";
import { HTML_FORM } from "../../terminal/document-html.ts";
import { MARKDOWN_FORM } from "../../terminal/document-markdown.ts";
import { documentOf } from "./report/document.ts";
import { readContents } from "./report/reading.ts";

/** Those of the assets that were tested, and of the tickets. */
const FOR_NAMES = ["assets:read", "integrations:read"] as const;

export default defineCommand({
  summary: "Write a report of the open vulnerabilities, as HTML or Markdown",
  about:
    "One document for an auditor: a first page on how bad it is and which way it is going, the tests that were run, the " +
    "fixes with their retests, the accepted risks with their reasons, and each open vulnerability in full. It loads and " +
    "runs nothing, and prints well from a browser. It holds the evidence of each, so only you can read the file.",
  scopes: [...READS_VULNERABILITIES.scopes, ...FOR_NAMES],
  spareScopes: [...READS_VULNERABILITIES.spareScopes, ...FOR_NAMES],
  operations: [...MODEL_OPERATIONS, "scans.retests", "integrations.overview", "tickets.preview"],
  input: {
    output: flag.required(flag.file("The file to write, whose name ends in .html or .md")),
    title: flag.withDefault(flag.text("text", "The report's title"), "Penetration test findings"),
    preparedFor: flag.text("name", "Who the report is for"),
    noTickets: flag.toggle(
      "Leave out the tickets, whose search takes a request for each finding and provider",
    ),
    ...FIGURE_FLAGS,
  },
  examples: [
    "pentestctl vulns report --sla critical=7d,high=30d --output findings.html",
    "pentestctl vulns report --domain shop.acme.example --title 'Shop, first quarter' --prepared-for 'Example Audit' --output findings.md",
  ],

  async run(context, input) {
    const { out, say, clock } = context;
    const { output } = input;
    const form = /\.html?$/i.test(output) ? HTML_FORM : /\.(md|markdown)$/i.test(output) && MARKDOWN_FORM;
    if (!form)
      throw usageError(`--output must end in .html or .md, which says what to write; ${output} does not`);
    await proveSavable(output);
    const { api, place } = await connect(context);
    const figures = await gatherFigures(context, api, input);
    const { stats, rules } = figures;
    if (stats.total === 0 && stats.warnings) {
      const fix = input.scan ? "leave out --scan, and name the asset" : "scan it first";
      throw new CliError(Exit.failure, "untested", "no report was written, since it would look clean", {
        fix,
      });
    }

    const contents = await readContents(context, figures, form, !input.noTickets);
    if (input.noTickets) figures.notes.push("Tickets are left out.");
    const [before, after] = form.frame(
      documentOf(figures, contents, { ...input, source: place }, clock.now()),
    );
    context.holdInterrupts();
    await saveFile(output, [before, ...contents.entries, after]);
    say.done(`Saved ${output}, with ${countOf(rules, stats.total, figures.kind)}`);
    for (const note of [...contents.unread, ...figures.notes]) say.line(note, "muted");
    const { total, by_severity, dependencies_left_out } = stats;
    const unread = contents.unread.length > 0 ? contents.unread : undefined;
    if (out.isJson) await out.record({ output, total, by_severity, dependencies_left_out, unread });
  },
});
