import { isClosedStatus } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { placeOf } from "../../domain/code/work-tree.ts";
import { ticketsFor } from "../../domain/findings/flags/catalog.ts";
import { pageOf } from "../../domain/findings/reference.ts";
import { asSelected } from "../../domain/findings/selection.ts";
import { addedFields, findingDetail } from "../../domain/findings/views/detail.ts";
import { readableDetail } from "../../domain/findings/views/readable.ts";
import { READS_VULNERABILITIES } from "../../domain/vulnerabilities/flags.ts";
import { summaryOf } from "../../domain/vulnerabilities/vulnerability.ts";
import { CliError, Exit } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { inertLine } from "../../terminal/inert.ts";
import { anyFindingArgument, type Named, readFinding } from "./argument.ts";
import { nextSteps } from "./get/next.ts";
import { lookUpStates } from "./states.ts";

export default defineCommand({
  summary: "Show a finding: its state, its ticket, the flawed lines and the suggested fix",
  about:
    "In a checkout of its code, the lines are the local ones, wherever they have moved. It also takes the id of a " +
    "review's or a supply-chain finding. The first ticket key on a machine takes a request for each open finding.\n\n" +
    "The state is open, fixed, dismissed or snoozed. It can differ from the finding's own status, since a decision on the " +
    "same flaw in another scan counts too. JSON is the platform's record, with the added fields `vulnerability` and `tickets`.",
  ...READS_VULNERABILITIES,
  scopes: [...READS_VULNERABILITIES.scopes, "integrations:read"],
  spareScopes: [...READS_VULNERABILITIES.spareScopes, "integrations:read"],
  input: {
    id: anyFindingArgument,
    web: flag.toggle("Open it in the browser", { conflicts: ["editor"] }),
    editor: flag.toggle("Open its file at the flawed line, in $VISUAL or $EDITOR"),
  },
  examples: [
    "pentestctl vulns get 1",
    "pentestctl vulns get SEC-101",
    "pentestctl vulns get 1 --jq .vulnerability.state",
  ],

  async run(context, input) {
    const { out, settings, system } = context;
    const session = await connect(context);
    const { api } = session;
    const named = await readFinding(context, api, input.id);
    if (input.web) return openPage(context, api, named);
    if (input.editor) {
      const { editorLine, runEditor } = await import("../../domain/code/steps.ts");
      return runEditor(context, await editorLine(context, api, named.finding, named.name));
    }

    const { finding, isOutside } = named;
    const isRow = settings.format === "csv" || settings.format === "tsv";
    const state = isOutside
      ? undefined
      : lookUpStates(context, api, [asSelected(finding)]).then((all) => all.get(finding.id));
    const [vulnerability, tickets, tree] = await Promise.all([
      state,
      isOutside ? [] : ticketsFor(context, api).then((known) => known.peek(finding, state)),
      isRow || out.isJson ? undefined : placeOf(finding, api, system),
    ]);
    const data = {
      ...finding,
      vulnerability: vulnerability ? summaryOf(vulnerability) : null,
      tickets: tickets ?? null,
    };
    if (!tree) {
      // For a script, new columns go last.
      const { lateFields = [], ...detail } = findingDetail(finding);
      return out.record(data, {
        ...detail,
        lateFields: [...lateFields, ...addedFields(finding, vulnerability, tickets)],
      });
    }

    const { sections = [], ...detail } = readableDetail(
      finding,
      tree,
      addedFields(finding, vulnerability, tickets),
    );
    const isOpen = vulnerability ? vulnerability.state === "open" : !isClosedStatus(finding.status);
    await out.record(data, {
      ...detail,
      sections: [...sections, ["Next", isOpen ? nextSteps(session, named, tree, system.cwd()) : "", "code"]],
    });
  },
});

async function openPage(context: Context, api: Api, { finding, isOutside }: Named): Promise<void> {
  if (isOutside)
    throw new CliError(
      Exit.failure,
      "no_page",
      `${finding.id} is not a pentest's finding, so its page is not known`,
    );
  const url = pageOf(api, finding);
  await (context.out.isJson ? context.out.record({ url }) : context.out.write(`${inertLine(url)}\n`));
  await (await import("../../cli/steps/links.ts")).openLink(context, url, api.options.baseUrl);
}
