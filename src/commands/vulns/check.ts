import { allFindings, isClosedStatus, SEVERITIES } from "../../api/findings.ts";
import { getScan, hasEnded } from "../../api/scans.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { assets } from "../../domain/assets/catalog.ts";
import { namesOf } from "../../domain/assets/flags.ts";
import { Details } from "../../domain/findings/details.ts";
import {
  describeFilter,
  FILTER_FLAGS,
  type Filtered,
  type FilterInput,
  hasFilter,
  resolveFilter,
} from "../../domain/findings/flags/filters.ts";
import { warnOfStrays } from "../../domain/findings/flags/strays.ts";
import { reaches } from "../../domain/findings/severity.ts";
import { requireEarlier } from "../../domain/gate/flags/baseline.ts";
import { FAIL_ON, JUDGING_FLAGS } from "../../domain/gate/flags/gate.ts";
import { type Gate, judgeFindings, judgeScan } from "../../domain/gate/gate.ts";
import { leftBehindCaveats } from "../../domain/gate/left-behind.ts";
import { conclude, type Gating, incomplete, prepareGate } from "../../domain/gate/run.ts";
import { rulingOn } from "../../domain/gate/views/ruling.ts";
import { requireTested } from "../../domain/scans/flags/filter.ts";
import { requireCompleted } from "../../domain/scans/results.ts";
import { limited } from "../../domain/vulnerabilities/sla.ts";
import { usageError } from "../../errors.ts";
import { slaFlag } from "./figures/survey.ts";

const { scan, domain, repo, domainId, repositoryId } = FILTER_FLAGS;

export default defineCommand({
  summary: "Fail on the findings that are open now, without starting a scan",
  about:
    "Use it to gate a deploy. It exits 3 if a finding blocks, and 0 only if all the matches were read and none does. " +
    "Findings that are fixed, ignored, not_affected or still snoozed do not count. With --scan, a scan that has not " +
    "completed never passes. JSON is {passed, findings, excused, caveats}.",
  effect: "read",
  scopes: ["vulnerabilities:read"],
  operations: ["GET /vulnerabilities", "GET /vulnerabilities/{vulnerabilityId}", ...assets.operations],
  input: {
    ...flag.section("Failing on findings (the gate)", {
      failOn: flag.requiredUnless(["sla"], FAIL_ON),
      sla: slaFlag("Exit 3 on a finding that has been open for longer than the limit for its severity"),
      ...JUDGING_FLAGS,
      includeDependencies: { ...JUDGING_FLAGS.includeDependencies, conflicts: ["findingType"] },
      allowPartial: { ...JUDGING_FLAGS.allowPartial, needs: ["scan"] },
    }),
    ...FILTER_FLAGS,
    // A filter that names nothing matches nothing, which would pass. So a gate must look each one up.
    ...flag.each({ scan }, () => ({ scopes: [{ scope: "scans:read" }] })),
    ...flag.each(
      { domain, repo, domainId: { ...domainId, conflicts: ["repositoryId"] }, repositoryId },
      () => ({
        scopes: [{ scope: "assets:read", when: "with a filter by asset" }],
      }),
    ),
  },
  examples: [
    "pentestctl vulns check --domain shop.acme.example --fail-on high",
    "pentestctl vulns check --sla critical=14d,high=30d",
    "pentestctl vulns check --repo acme/storefront --scan latest --fail-on high --carry-triage --report json=verdict.json",
  ],

  async run(context, input) {
    const includeDependencies = input.includeDependencies || input.findingType === "dependency";
    const prepared = await prepareGate(context, { ...input, includeDependencies });
    const { api } = prepared.session;
    const gate = prepared.gate as Gating;
    requireCanFail(input, gate);
    const filter = await resolveFilter(context, api, input, true);
    const gated = filter.scanId ? await getScan(api, filter.scanId) : undefined;
    if (gated) {
      requireTested(gated, filter.named);
      requireEarlier(gate.baseline, gated);
      if (!hasEnded(gated)) requireCompleted(gated, "judged");
    }

    const details = new Details(api);
    const isNarrowed = !gated || hasFilter({ ...input, scan: undefined });
    const verdict = await context.progress.during("Reading the findings", async () => {
      const matches = isNarrowed
        ? await allFindings(api, { ...filter, withDependencies: input.includeDependencies })
        : undefined;
      return gated
        ? judgeScan(details, gated, gate, matches && new Set(matches.map(({ id }) => id)))
        : judgeFindings(details, matches ?? [], gate);
    });
    if (verdict.unseen && !verdict.passed) {
      throw incomplete(gate, verdict.unseen, (...more) => ["run it again", ...more].join(" with "));
    }

    warnOfStrays(
      context,
      verdict.blocking.map(({ finding }) => finding),
      filter,
    );
    const caveats = [
      ...(gated ? await leftBehindCaveats(details, gated, verdict, gate) : []),
      ...neverScanned(filter),
    ];
    const subject = isNarrowed ? describeFilter(filter) : undefined;
    await conclude(context, details, gate, rulingOn({ gate, verdict, scan: gated, subject, caveats }));
  },
});

function neverScanned({ named }: Filtered): string[] {
  const assets = named.filter((one) => Object.values(one).some(({ last_scan_at }) => last_scan_at === null));
  return assets.length > 0 ? [`The platform shows no scan of ${namesOf(assets)} so far.`] : [];
}

/** Filters that leave out all that could block make a gate that always passes. */
function requireCanFail({ status, severity }: FilterInput, { failOn, sla = {} }: Gate): void {
  if (status?.every(isClosedStatus)) {
    throw usageError(
      `no finding that is ${status.join(" or ")} blocks, so with this --status the gate could not fail`,
    );
  }
  const blocks = SEVERITIES.filter((one) => (failOn && reaches(one, failOn)) || limited(sla).includes(one));
  if (severity?.every((one) => !blocks.includes(one))) {
    throw usageError(
      `no ${severity.join(" or ")} finding blocks, so with this --severity the gate could not fail`,
    );
  }
}
