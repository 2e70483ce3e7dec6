import type { StartedScan } from "../../api/scans.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { keyFrom } from "../../cli/steps/idempotency.ts";
import { prepareGate } from "../../domain/gate/run.ts";
import { dependenciesFor } from "../../domain/gate/scan-evidence.ts";
import { CliError, Exit } from "../../errors.ts";
import type { Source } from "../../features/source/source.ts";
import { scanFlags, scanRequest } from "./parts/options.ts";
import { SOURCE_FLAGS } from "./parts/source/flags.ts";
import { amountOf, listSource, readSource, tellSource } from "./parts/source/listing.ts";
import { withUpload } from "./parts/source/uploading.ts";
import {
  buyScan,
  confirmAnother,
  followStart,
  proveGateCanRead,
  STARTING_FLAGS,
  STARTING_READS,
} from "./parts/starting.ts";

export default defineCommand({
  summary: "Start a pentest, which spends credits",
  about:
    "With --fail-on or --max-wait, it waits for the scan; `scans wait --help` has the exit codes. A retry " +
    "with the same --idempotency-key within 24 hours gets the same scan, and buys no second one. Without " +
    "that flag, each run starts one new scan, though a terminal asks first if one of the same targets is under way. When --source is a folder, the upload leaves out what git " +
    "ignores, hidden files, links, dependency folders and files that look like keys.",
  effect: "spend",
  scopes: ["scans:write"],
  operations: ["POST /scans", ...STARTING_READS],
  input: {
    ...scanFlags("source"),
    ...SOURCE_FLAGS,
    yes: {
      ...flag.yes,
      help: "Ask nothing; a script needs this with --source",
    },
    ...STARTING_FLAGS,
  },
  examples: [
    "pentestctl scans start --domain shop.acme.example",
    "pentestctl scans start --domain shop.acme.example --test-user Shopper --focus 'the checkout'",
    "pentestctl scans start --source . --dry-run",
    "pentestctl scans start --source . --yes --fail-on high",
    "pentestctl scans start --repo acme/storefront@main --idempotency-key run-4711 --fail-on high",
  ],

  async run(context, input) {
    const { ask } = context;
    const reports = input.report.flatMap(({ path }) => path ?? []);
    if (input.source && input.dryRun)
      return listSource(context, await readSource(context, input.source, reports));

    const { session, gate } = await prepareGate(context, input);
    if (input.source) ask.requireConsent(input.yes, "uploading source");
    const source = input.source ? await readSource(context, input.source, reports) : undefined;
    const body = await scanRequest(context, session.api, input);
    const has_code_upload = !!(source || body.upload_ids);
    if (gate)
      await proveGateCanRead(session.api, dependenciesFor({ ...body, id: "", has_code_upload }, gate));

    session.announce();
    if (!source) await confirmAnother(context, session.api, input, async () => ({ ...body, id: "" }));
    const key = keyFrom(input.idempotencyKey);
    const buy = (more: object = {}): Promise<StartedScan> =>
      buyScan(context, session, { method: "POST", path: "/scans", body: { ...body, ...more } }, key);
    const buyFor = async (tree: Source): Promise<StartedScan> => {
      await tellSource(context, tree);
      await ask.consent(input.yes, `Upload ${amountOf(tree)} and start a pentest? This spends credits.`);
      return withUpload(context, session, { source: tree, key }, async (id, isNew) => {
        const started = await buy({ upload_ids: [body.upload_ids ?? [], id].flat() });
        if (!isNew || !started.replayed) return started;
        // A gate on that scan would judge code that this run has never seen.
        const message = `the scan for this key exists already, ${started.scan_id}, and is of another upload`;
        throw new CliError(Exit.failure, "idempotency_key_conflict", message, {
          fix: "give this scan a key of its own",
        });
      });
    };
    await followStart(context, session, await (source ? buyFor(source) : buy()), { ...input, gate });
  },
});
