import { type FindingChanges, isResolvedStatus } from "../../../api/findings.ts";
import type { Context } from "../../../cli/context.ts";
import type { Match } from "../../../config/keys.ts";
import { recordsOf } from "../../../domain/findings/flags/selection.ts";
import { nameOf } from "../../../domain/findings/reference.ts";
import { asSelected, type Selected } from "../../../domain/findings/selection.ts";
import { mayBeWorse } from "../../../domain/findings/severity.ts";
import { cachedReader, rulesOf } from "../../../domain/vulnerabilities/flags.ts";
import type { Occurrence } from "../../../domain/vulnerabilities/occurrence.ts";
import { vulnerabilitiesOf } from "../../../domain/vulnerabilities/search.ts";
import type { Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import { Exit, ignoring } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { groupBy } from "../../../input/grouping.ts";
import { firstOf, plural } from "../../../terminal/words.ts";
import { showSelection } from "../selection.ts";
import { lookUpStates } from "../states.ts";

/** Each vulnerability with those of its findings that are among `subjects`, and the rest. */
function split(subjects: Selected[], vulnerabilities: Map<string, Vulnerability>) {
  const ids = new Set(subjects.map(({ id }) => id));
  return [...groupBy(subjects, ({ id }) => vulnerabilities.get(id)).keys()].map((vulnerability) => ({
    vulnerability,
    named: vulnerability.occurrences.filter(({ finding }) => ids.has(finding.id)),
    others: vulnerability.occurrences.filter(({ finding }) => !ids.has(finding.id)),
  }));
}

/** For `--include-repeats`: adds the same flaw's other findings, if they are unresolved or have the same status. */
export async function withRepeats(
  context: Context,
  api: Api,
  selection: Selected[],
  input: { match?: Match },
): Promise<Selected[]> {
  const subjects = (await recordsOf(context, api, selection)).map(asSelected);
  const rules = rulesOf(context, input, true);
  const vulnerabilities = await context.progress.during("Looking for repeats", () =>
    vulnerabilitiesOf(cachedReader(context, api), subjects, rules),
  );
  const isDuplicate = (one: Occurrence, of: Occurrence): boolean =>
    (rules.match === "loose" || one.series === of.series) &&
    (!isResolvedStatus(one.status) || one.status === of.status) &&
    // A flaw that came back after its fix is not what was fixed.
    (of.status !== "fixed" || !(Number(one.reportedAt) > Number(of.timeline.changedAt)));

  const [duplicates, worse]: [Selected[], string[]] = [[], []];
  for (const { named, others } of split(subjects, vulnerabilities)) {
    for (const one of others) {
      if (named.some((of) => isDuplicate(one, of) && !mayBeWorse(one.severity, of.severity)))
        duplicates.push(asSelected(one.finding));
      else if (named.some((of) => isDuplicate(one, of))) worse.push(nameOf(one.finding));
    }
  }
  if (worse.length > 0)
    context.say.warn(
      `these findings of the same flaw are more severe, so they are not changed: ${firstOf(worse, 10)}`,
    );
  // The duplicates go first: if the run stops, the filter may no longer match the findings that lead to them.
  return [...duplicates, ...subjects];
}

/** The findings that must change too, before the vulnerability has the status or severity that the user wanted. */
function alsoToChange(
  { open, severity, decision }: Vulnerability,
  { status, severity: wanted }: FindingChanges,
): Occurrence[] {
  if (isResolvedStatus(status)) return open;
  if (status && decision) return [decision.on];
  return wanted && wanted !== severity ? open.filter((one) => mayBeWorse(one.severity, wanted)) : [];
}

/** After a change, asks a person whether to make it on those other findings too. Resolves with them if so. */
export async function offerTheRest(
  context: Context,
  api: Api,
  changed: Selected[],
  changes: FindingChanges,
  action: string,
): Promise<Selected[]> {
  if (!changes.status && !changes.severity) return [];
  const rest = split(changed, await lookUpStates(context, api, changed)).flatMap(({ vulnerability, named }) =>
    alsoToChange(vulnerability, changes)
      .filter((one) => !named.includes(one))
      .map(({ finding }) => finding),
  );
  if (rest.length === 0) return [];
  context.say.line("Done, but the change does not cover these findings of the same flaw in other scans:");
  await showSelection(context, rest, false);
  // What was changed must still be reported, so Ctrl-C only means no.
  const question = `Also change ${plural(rest.length, "finding")}: ${action}?`;
  return (await context.ask.confirm(question).catch(ignoring(Exit.interrupted))) ? rest.map(asSelected) : [];
}
