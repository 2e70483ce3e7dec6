import { allAssets, assetName, assetType } from "../../api/assets.ts";
import { listFindings } from "../../api/findings.ts";
import { hasEnded, listScans, type ScanRequest, type StartedScan, startScan } from "../../api/scans.ts";
import { shellWord } from "../../auth/printed-commands.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import type { FlagScope } from "../../cli/input.ts";
import { CliError, Exit, fixIfUnknown, ignoring, toCliError, usageError } from "../../errors.ts";
import type { Gate } from "../../features/scans/gate.ts";
import { isAssetName, resolveTargets, splitRepositories } from "../../features/scans/targets.ts";
import type { Api } from "../../http/client.ts";
import { readBefore } from "../../http/read-back.ts";
import { nameAndId, textOf } from "../../terminal/view.ts";
import { assets, domains, repositories } from "../assets/parts/catalog.ts";
import { GATE_FLAGS, resumeCommand, WAITS } from "./parts/gate/flags.ts";
import { prepareGate } from "./parts/gate/gating.ts";
import { showScan } from "./parts/views.ts";
import { waitAndJudge } from "./parts/waiting.ts";

const BY_NAME: FlagScope = {
  scope: "assets:read",
  when: "for assets given by name",
  // A branch may look like a name, and so may the user of a git remote.
  onlyFor: (typed) => isAssetName(typed.replace(/@[^:\s,]*(?=[\s,]|$)/g, "")),
};

export default defineCommand({
  summary: "Start a pentest, which spends credits",
  about:
    "A scan spends credits. Each run has a new idempotency key unless you give one, so a retry within the " +
    "run cannot start two. With the same key, a run within 24 hours gets the same scan. --fail-on and " +
    "--max-wait imply --wait; see `scans wait` for the gate.",
  effect: "spend",
  scopes: ["scans:write"],
  operations: ["POST /scans", "GET /scans", "GET /scans/{scanId}", ...assets.operations],
  input: {
    domain: flag.asked(
      flag.list("domain", "A domain to test, by id or name; repeat for more", {
        unless: ["repo"],
        completes: domains,
        scopes: [BY_NAME],
      }),
    ),
    repo: flag.several(
      "repo[@branch]",
      "A repository to test, by id, name or git remote; repeat for more",
      splitRepositories,
      { completes: repositories, scopes: [BY_NAME] },
    ),
    focus: flag.text("text", "What the pentest should concentrate on"),
    tier: flag.choice("tier", "How deep it goes (the platform's default is ultra)", [
      "lite",
      "standard",
      "ultra",
    ]),
    engagementType: flag.choice(
      "type",
      "The kind of pentest (if left out, live_test with a domain and code_review without)",
      ["live_test", "code_review", "internal_infra", "compliance_pentest"],
    ),
    idempotencyKey: flag.text(
      "key",
      "Runs with the same key share one scan; use the CI run's id, for example",
    ),
    wait: flag.toggle("Wait until the scan has ended", { scopes: [WAITS] }),
    ...GATE_FLAGS,
  },
  examples: [
    "pentestctl scans start --domain shop.acme.example",
    "pentestctl scans start --repo acme/storefront@main --idempotency-key run-4711 --fail-on high",
  ],

  async run(context, input) {
    const { say } = context;
    const { session, gate } = await prepareGate(context, input);
    const { api } = session;
    const isNamed = input.domain.length + input.repo.length > 0;
    const targets = isNamed
      ? await resolveTargets(api, input.domain, input.repo)
      : await pickTargets(context, api);
    if (gate) await proveGateCanRead(api, gate);

    session.announce();
    const request = {
      ...targets,
      focus: input.focus,
      scan_tier: input.tier,
      engagement_type: input.engagementType ?? targets.engagement_type,
    };
    const started = await start(context, api, request, input.idempotencyKey);
    const { scan_id: id, ...fields } = started;

    if (!input.wait && !gate && input.maxWait === undefined) {
      say.line(`To wait for it: ${resumeCommand(context, session, id)}`);
      return showScan(context, api, { ...fields, id }, { json: started });
    }
    await waitAndJudge(context, session, { id, gate, maxWait: input.maxWait }).catch((error: unknown) => {
      throw afterPurchase(toCliError(error), resumeCommand(context, session, id));
    });
  },
});

/** Says truly whether a scan was bought: a key that was used before gets the earlier scan, in the same answer. */
async function start(
  context: Context,
  api: Api,
  request: ScanRequest,
  givenKey?: string,
): Promise<StartedScan> {
  const { say } = context;
  const before = givenKey ? await readBefore(api, (from) => listScans(from, { limit: 100 }).all()) : [];
  if (!givenKey) say.note("Starting a pentest, which spends credits.");
  context.holdInterrupts();
  const key = givenKey ?? crypto.randomUUID();
  const again = `run it again with --idempotency-key ${shellWord(key)}, which cannot start a second scan`;
  const { started, isReplay } = await startScan(api, request, key)
    .catch(fixIfUnknown(again))
    .catch(explainKeyConflict);

  const name = nameAndId(started.title, started.scan_id);
  const earlier = before?.find(({ id }) => id === started.scan_id);
  if (earlier || (givenKey && (isReplay || (!before && hasEnded(started))))) {
    const status = earlier?.status ?? started.status;
    say.done(
      `This key was used before, so nothing was bought. The earlier scan, ${name}, is ${textOf(status)}.`,
    );
    return { ...started, status, replayed: true };
  }
  say.done(`Started ${name}${givenKey ? ", which spends credits" : ""}`);
  if (!before)
    say.note("If this key was used in the last 24 hours, that is the earlier scan, and nothing was bought.");
  return started;
}

function explainKeyConflict(error: unknown): never {
  if (!(error instanceof CliError) || error.code !== "idempotency_key_conflict") throw error;
  const fix =
    "nothing was bought; give this scan a key of its own, or find the earlier one with: pentestctl scans list";
  throw error.with({ fix });
}

/** Running the command again would buy another scan, so no failure may invite that. */
function afterPurchase(error: CliError, resume: string): CliError {
  if (/^(gate_failed|scan_[a-z]+|baseline_not_earlier|interrupted)$/.test(error.code)) return error;
  const exit = error.exit === Exit.temporary || error.exit === Exit.usage ? Exit.failure : error.exit;
  const { fix = resume } = error.details;
  const more = fix.startsWith(resume) ? "" : `. The scan exists, so afterwards go on with: ${resume}`;
  return error.with({ exit, fix, message: error.message + more });
}

async function pickTargets({ ask }: Context, api: Api): Promise<ScanRequest> {
  const question = { message: "What should be tested? This spends credits.", flag: "--domain or --repo" };
  ask.requirePerson(question.flag);
  const all = await allAssets(api);
  if (all.length === 0) throw usageError("this workspace has no domain or repository to test");
  const chosen = await ask.pickMany(
    question,
    all.map((asset) => ({ name: assetName(asset), value: asset })),
  );
  const ids = (type: string): string[] =>
    chosen.filter((asset) => assetType(asset) === type).map(({ id }) => id);
  return resolveTargets(api, ids("domain"), ids("repository"));
}

/** A missing scope should fail before the credits are spent, not hours later. */
async function proveGateCanRead(api: Api, { includeDependencies }: Gate): Promise<void> {
  const query = includeDependencies ? { finding_type: "dependency" } : {};
  await listFindings(api.with({ tries: 1 }), { query }, 1)
    .all()
    .catch(ignoring(Exit.temporary, Exit.failure));
}
