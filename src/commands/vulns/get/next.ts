import type { Session } from "../../../cli/session.ts";
import { hasSuggestion, replacementsOf } from "../../../domain/code/suggestion.ts";
import { isObstacle, type Place, WorkTree } from "../../../domain/code/work-tree.ts";
import { kindOf } from "../../../domain/findings/location.ts";
import { isProofNote } from "../../../domain/findings/proof.ts";
import type { Named } from "../argument.ts";
import { editsFor } from "../fix/plan.ts";

/** The command that proves a fix, in the checkout for code, and where it is deployed for a live test. */
export function proofCommand(
  { command }: Session,
  { finding, name }: Named,
  tree: Place,
  cwd: string,
): string {
  const folder = tree instanceof WorkTree ? tree.pathFrom(cwd) : ".";
  return command(
    "vulns",
    "retest",
    name,
    ...(kindOf(finding) === "live" ? ["--wait"] : ["--source", folder]),
  );
}

/** What to do about an open finding: a sentence, and its command on a line of its own. */
export function nextSteps(session: Session, named: Named, tree: Place, cwd: string): string {
  const { finding, name, isOutside } = named;
  const step = (what: string, line: string): string => `${what}:\n  ${line}`;
  const proof = (what: string): string[] =>
    isOutside ? [] : [step(what, proofCommand(session, named, tree, cwd))];
  const byHand = (why: string): string =>
    [
      step(`${why}To hand the fix to a coding agent`, session.command("vulns", "brief", name)),
      ...proof("To prove a fix"),
    ].join("\n");
  const isProvable = !isOutside && kindOf(finding) !== "live";
  const fix = session.command("vulns", "fix", name, ...(isProvable ? ["--retest"] : []));

  if (finding.status === "in_progress" && isProofNote(finding.status_note))
    return step(
      "A retest has confirmed a fix. Once that is deployed",
      session.command("vulns", "update", name, "--status", "fixed"),
    );
  const where =
    tree instanceof WorkTree || kindOf(finding) === "live" ? "" : "Run these in a checkout of its code.\n";
  if (!hasSuggestion(finding)) return byHand(where);
  if (!(tree instanceof WorkTree)) return step("In a checkout of its code, apply the suggested fix", fix);
  try {
    if (editsFor(finding, replacementsOf(finding), tree).length > 0)
      return step(`Apply the suggested fix${isProvable ? ", and prove it" : ""}`, fix);
    return (
      proof("This checkout has the suggested fix. To prove it")[0] ?? "This checkout has the suggested fix."
    );
  } catch (error) {
    if (!isObstacle(error)) throw error;
    return byHand(`The suggestion does not fit this checkout: ${error.message}.\n`);
  }
}
