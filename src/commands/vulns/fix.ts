import { realpathSync } from "node:fs";
import type { Finding } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect, type Session } from "../../cli/session.ts";
import { replacementsOf } from "../../domain/code/suggestion.ts";
import { isObstacle, WorkTree } from "../../domain/code/work-tree.ts";
import { nameOf } from "../../domain/findings/reference.ts";
import { sourceFlags } from "../../domain/source/flags.ts";
import { Reader } from "../../domain/vulnerabilities/reader.ts";
import { afterChange, outputClosed, toCliError, usageError } from "../../errors.ts";
import { distinctBy } from "../../input/grouping.ts";
import { union } from "../../input/sets.ts";
import { paintDiff } from "../../terminal/detail.ts";
import { firstOf, plural, present } from "../../terminal/words.ts";
import { ANY_FINDING, type Named, readFinding } from "./argument.ts";
import { changesOf, type Edit, editsFor, type FileChange, patchOf } from "./fix/plan.ts";
import { writeChanges } from "./fix/writing.ts";
import { CLOSE, MAX_WAIT, RETEST_OPERATIONS, requireUndecided, retest, toReopen } from "./retest/flow.ts";
import { reportRetests } from "./retest/report.ts";

const { source: SOURCE, ...UPLOAD_FLAGS } = sourceFlags("");

export default defineCommand({
  summary: "Apply the suggested fix to this checkout, and with --retest prove it",
  about:
    "It shows the diff and asks. It changes only regular files inside the checkout, only where the old lines are at one " +
    "place, and all of them or none. It runs nothing. Where it cannot apply a suggestion it exits 1, and `vulns brief` " +
    "hands the job to a coding agent. A fix that is there already is not made twice.\n\n" +
    "With --retest it exits 0 if the flaw is gone, 3 with the evidence if not, and 1 without a result. " +
    "That proves this code and not what is deployed, so the finding is left in_progress.",
  effect: "spend",
  scopes: ["vulnerabilities:read", "scans:read"],
  spareScopes: ["scans:read"],
  operations: ["findings.get", "scans.get"],
  input: {
    ids: flag.asked(
      flag.argument(flag.list("finding", "Findings, by id, display number, ticket or link", ANY_FINDING)),
    ),
    dryRun: {
      ...flag.dryRun,
      help: "Print a patch that `git apply` takes, and change nothing",
      conflicts: ["retest"],
    },
    yes: flag.yes,
    ...flag.section("Proving the fix", {
      retest: flag.toggle("Then upload the code and retest the findings, which may spend credits", {
        changes: true,
        scopes: [{ scope: "scans:write" }, { scope: "uploads:write" }, toReopen("--retest")],
        operations: [...RETEST_OPERATIONS, ...(SOURCE.operations ?? [])],
      }),
      ...flag.each({ close: CLOSE, maxWait: MAX_WAIT, ...UPLOAD_FLAGS }, () => ({ needs: ["retest"] })),
    }),
  },
  examples: ["pentestctl vulns fix 1 --dry-run", "pentestctl vulns fix 1 --retest --yes"],

  async run(context, input) {
    const { ask, out, say, system } = context;
    ask.requireConsent(input.yes || input.dryRun, "a change to your files");
    const session = await connect(context);
    const typed = input.ids.length > 0 ? input.ids : [undefined];
    const named = distinctBy(
      await Promise.all(typed.map((one) => readFinding(context, session.api, one))),
      ({ finding }) => finding.id,
    );
    const { fixes, changes } = await planFixes(context, session, named);
    const [{ tree }] = fixes as [Fix];
    const findings = named.map(({ finding }) => finding);
    if (input.retest) requireOneRetest(fixes);
    if (input.retest && !input.close) requireUndecided(session, findings);
    const jsonOf = (finding: Finding): object => fixJson(finding, fixes, input.dryRun);
    tellOf(context, fixes);
    if (input.dryRun)
      return out.isJson ? out.record(findings.map(jsonOf)) : printPatch(context, tree, changes);

    if (changes.length > 0) {
      const paths = changes.map(({ path }) => path);
      say.rendered(`${paintDiff(patchOf(changes).toString(), context.screenOf(system.stderr))}\n`);
      await ask.consent(input.yes, `Change ${plural(paths.length, "file")} like this?`);
      writeChanges(tree, changes);
      say.done(`Changed ${firstOf(paths, 5)}`);
    }
    const source = tree.pathFrom(system.cwd());
    if (input.retest) {
      const rows = await retest(context, session, findings, { ...input, source }).catch(notRetested(changes));
      return reportRetests(context, session, rows, jsonOf);
    }
    const proof = session.command("vulns", "retest", ...named.map(({ name }) => name), "--source", source);
    if (named.every(({ isOutside }) => !isOutside))
      say.line(`Run your tests, and prove the fix with: ${proof}`);
    if (out.isJson) await out.record(findings.map(jsonOf));
  },
});

function fixJson({ id, display_number, title }: Finding, fixes: Fix[], isDryRun: boolean): object {
  const own = changesOf(fixes.find(({ finding }) => finding.id === id)?.edits ?? []);
  const fix = own.length === 0 ? "already_applied" : isDryRun ? "planned" : "applied";
  const patch = isDryRun ? patchOf(own).toString() : undefined;
  return { vulnerability_id: id, display_number, title, fix, files: own.map(({ path }) => path), patch };
}

/** What the diff does not show. */
function tellOf({ say }: Context, fixes: Fix[]): void {
  for (const { finding, edits } of fixes) {
    if (edits.length === 0) say.line(`This checkout has the suggested fix of ${nameOf(finding)} already.`);
    for (const moved of union(present(edits.map((edit) => edit.moved))))
      say.line(`The old lines have moved from ${moved}.`);
  }
}

/** A pipe gets its very bytes. */
async function printPatch(context: Context, { root }: WorkTree, changes: FileChange[]): Promise<void> {
  const { out, say, system } = context;
  const patch = patchOf(changes);
  const shown = system.stdout.isTTY ? paintDiff(patch.toString(), context.screenOf(system.stdout)) : patch;
  if (!(await out.write(shown))) throw outputClosed("stdout was closed before the patch was written");
  // Below the root, `git apply` passes over the other folders' files without a word.
  if (changes.length > 0 && realpathSync.native(system.cwd()) !== root) say.line(`Apply it in ${root}.`);
}

/** For `.catch()`. Neither "nothing was changed" nor exit 2 is true once a file has been. */
function notRetested(changes: FileChange[]): (thrown: unknown) => never {
  return (thrown) => {
    const error = toCliError(thrown);
    const why = error.code === "declined" ? "you declined" : error.message;
    const exit = changes.length > 0 ? afterChange(error).exit : error.exit;
    throw error.with({ exit, message: `the fix is in your files, and was not retested: ${why}` });
  };
}

interface Fix extends Named {
  tree: WorkTree;
  edits: Edit[];
}

/** The edits for each finding, and what they make of the files. An obstacle to one stops them all. */
async function planFixes(
  context: Context,
  { api, command }: Session,
  named: Named[],
): Promise<{ fixes: Fix[]; changes: FileChange[] }> {
  const reader = new Reader(api.quietly);
  const fixes: Fix[] = [];
  let name = "";
  try {
    for (const one of named) {
      name = one.name;
      const replacements = replacementsOf(one.finding);
      const tree = await WorkTree.of(one.finding, reader, context.system);
      // A second run waits, and then finds the fix there.
      if (!context.invocation.input.dryRun) await context.lock(`fix ${tree.root}`, "changing this checkout");
      fixes.push({ ...one, tree, edits: editsFor(one.finding, replacements, tree) });
    }
    return { fixes, changes: changesOf(fixes.flatMap(({ edits }) => edits)) };
  } catch (error) {
    if (!isObstacle(error)) throw error;
    const byHand = `fix it by hand, or give a coding agent the output of: ${command("vulns", "brief", name)}`;
    const message = `cannot fix ${name}, so nothing was changed: ${error.message}`;
    throw error.with({ message, [error.details.fix ? "instead" : "fix"]: byHand });
  }
}

/** Refuses, before any file is changed, the findings that one upload cannot retest. */
function requireOneRetest(fixes: Fix[]): void {
  const outside = fixes.find(({ isOutside }) => isOutside);
  if (outside) {
    const why = `${outside.name} is not a pentest's finding, so it has no retest`;
    throw usageError(why, "leave out --retest, and push the fix to have it reviewed again");
  }
  if (union(fixes.map(({ tree }) => tree.folder)).length > 1)
    throw usageError(
      "these findings were uploaded from different folders",
      "fix and retest them one folder at a time",
    );
}
