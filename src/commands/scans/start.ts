import { route } from "../../api/operations.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { keyFrom } from "../../cli/steps/idempotency.ts";
import { dependenciesFor } from "../../domain/gate/scan-evidence.ts";
import { prepareGate } from "../../domain/gate/steps.ts";
import { scanFlags, scanRequest } from "../../domain/scans/flags/options.ts";
import { LISTING_FLAGS, sourceFlags } from "../../domain/source/flags.ts";
import { listSource } from "../../domain/source/steps/listing.ts";
import { openSource } from "../../domain/source/steps/opening.ts";
import { requireWhole, scanSource } from "./start/source-scan.ts";
import {
  buyScan,
  confirmAnother,
  followStart,
  proveGateCanRead,
  STARTING_FLAGS,
  STARTING_OPERATIONS,
} from "./start/starting.ts";

export default defineCommand({
  summary: "Start a pentest, which spends credits",
  about:
    "Returns once the scan has started. With --wait, --fail-on or --max-wait it waits for the end, and exits as " +
    "`scans wait` does.\n\n" +
    "Each run buys a new scan. At a terminal, it asks first if a scan of the same targets is running. In CI, give " +
    "--idempotency-key: a retry with the same key within 24 hours gets the same scan.\n\n" +
    "With --source, secrets in the code are masked. Key files, hidden files, dependency folders and whatever git or " +
    ".pentestctlignore ignores are not uploaded.",
  effect: "spend",
  scopes: ["scans:write"],
  operations: ["scans.create", "findings.list", ...STARTING_OPERATIONS],
  input: {
    ...scanFlags("source"),
    ...sourceFlags("for a code review"),
    ...LISTING_FLAGS,
    yes: {
      ...flag.yes,
      help: "Skip every confirmation prompt; a script needs this with --source",
    },
    ...STARTING_FLAGS,
  },
  examples: [
    "pentestctl scans start --domain shop.acme.example",
    "pentestctl scans start --domain shop.acme.example --test-user Shopper --focus 'the checkout'",
    "pentestctl scans start --source . --dry-run",
    "pentestctl scans start --source . --dry-run --left-out",
    "pentestctl scans start --source . --yes --fail-on high",
    "pentestctl scans start --repo acme/storefront@main --idempotency-key run-4711 --fail-on high",
  ],

  async run(context, input) {
    const { ask } = context;
    if (input.source && input.dryRun) {
      const source = await openSource(context, input.source, input);
      await listSource(context, source, input.leftOut);
      return input.failOn ? requireWhole(source) : undefined;
    }

    const { session, gate } = await prepareGate(context, input);
    if (input.source) ask.requireConsent(input.yes, "uploading source");
    const source = input.source ? await openSource(context, input.source, input, session) : undefined;
    if (source && gate) requireWhole(source);
    const body = await scanRequest(context, session.api, input);
    const has_code_upload = !!(source || body.upload_ids);
    if (gate)
      await proveGateCanRead(session.api, dependenciesFor({ ...body, id: "", has_code_upload }, gate));

    session.announce();
    if (!source) await confirmAnother(context, session.api, input, async () => ({ ...body, id: "" }));
    const key = keyFrom(input.idempotencyKey);
    const started = await (source
      ? scanSource(context, session, source, { body, key, yes: input.yes })
      : buyScan(context, session, { ...route("scans.create"), body }, key));
    await followStart(context, session, started, { ...input, gate: gate && { ...gate, upload: source } });
  },
});
