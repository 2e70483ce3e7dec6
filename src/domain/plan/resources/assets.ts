import { domainName, providerIn, repositoryName } from "../../../input/asset-names.ts";
import { firstOf } from "../../../terminal/words.ts";
import { BUSINESS_UNIT, TAGS } from "../../assets/flags/fields.ts";
import { domains, NEW_DOMAIN_FIELDS } from "../../assets/resources/domains.ts";
import { NEW_REPO_FIELDS, REVIEW_SWITCHES, repos } from "../../assets/resources/repositories.ts";
import { IDENTITY, keyOf, keysOf, kindOf, PROSE } from "./declare.ts";
import { type Field, isGoing, isNew, type Step } from "./kind.ts";

export const UNIT: Field = keyOf(BUSINESS_UNIT, {
  help: "Its business unit (Enterprise plan)",
  nullMeans: "none",
  needsPlan: true,
  resolve: (typed, at) => at.planner.options.resolveUnit(typed, at),
});

const ALL_TAGS = keyOf(TAGS, { field: "tags", help: "All its tags (Enterprise plan)", needsPlan: true });

function explainLoss(step: Step): void {
  if (isGoing(step)) step.notes.push("The platform does not say what becomes of its scans and findings.");
}

export const repoKind = kindOf(repos, {
  key: "repos",
  fields: {
    name: keyOf(NEW_REPO_FIELDS.name, IDENTITY),
    ...keysOf({ provider: NEW_REPO_FIELDS.provider }, { isFixed: true }),
    // Installing the provider's app again changes it, and that must not replace every repository.
    installation: keyOf(NEW_REPO_FIELDS.installation, {
      help: "For a new repository: the provider's installation id, as `integrations list` shows it",
      of: () => undefined,
      differs: () => false,
    }),
    business_unit: UNIT,
    tags: { ...ALL_TAGS, isLater: true },
    ...keysOf(REVIEW_SWITCHES, { isLater: true, mayBeHidden: true }),
  },
  implied: ({ name }) => ({ provider: providerIn(String(name)) }),
  spelling: (name) => repositoryName(name).toLowerCase(),
  variant: "provider",
  explain(step) {
    explainLoss(step);
    const { action, changes, old, wanted } = step;
    const turnsOn = changes.some((one) => /^(reviews|on_push)$/.test(one.key) && one.new === true);
    if (action === "create" && wanted.reviews === undefined)
      step.spends = "The platform may review its pull requests by default, which may spend credits.";
    else if (turnsOn && (wanted.reviews ?? old.reviews)) step.spends = "Each review may spend credits.";
  },
});

export const domainKind = kindOf(domains, {
  key: "domains",
  fields: {
    name: keyOf(NEW_DOMAIN_FIELDS.name, IDENTITY),
    type: keyOf(NEW_DOMAIN_FIELDS.type, { isFixed: true }),
    ...keysOf({ context: NEW_DOMAIN_FIELDS.context }, PROSE),
    business_unit: UNIT,
    tags: ALL_TAGS,
  },
  spelling: domainName,
  variant: "type",
  explain: explainLoss,
  report({ context, session }, steps) {
    // One that a schedule waits for has had its proof shown.
    const names = steps.flatMap((step) =>
      isNew(step) && step.result?.verified === false && !step.proof ? step.name : [],
    );
    if (names.length === 0) return;
    const verify = session.command("domains", "verify", names.length > 1 ? "DOMAIN" : (names[0] ?? ""));
    context.say.line(`No pentest can start on ${firstOf(names, 5)} until you prove ownership: ${verify}`);
  },
});
