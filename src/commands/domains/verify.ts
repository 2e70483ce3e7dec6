import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { prepare } from "../../cli/resource/request.ts";
import { omit } from "../../cli/steps/answer.ts";
import { domains } from "../../domain/assets/resources/domains.ts";
import { CliError, Exit, failedWith } from "../../errors.ts";
import { Anything } from "../../http/response.ts";
import { asRecord } from "../../input/json.ts";
import { textOf } from "../../terminal/view.ts";

export default defineCommand({
  summary: "Verify that you own a domain",
  about:
    "Exits 0 once the domain is verified. Otherwise it shows the ways to prove it, and exits 3. A DNS record can take " +
    "some minutes to be seen.",
  operations: ["domains.verify", "domains.autoVerify", "domains.list"],
  input: {
    id: domains.argument,
    provider: flag.id(
      "name",
      "Have the platform write the DNS record at this provider, which is connected in the dashboard",
      {
        completes: ["cloudflare", "vercel"],
      },
    ),
    yes: { ...flag.yes, help: "Do not ask before the DNS record is written; a script needs this" },
  },
  examples: [
    "pentestctl domains verify shop.acme.example",
    "pentestctl domains verify admin.acme.example --provider cloudflare --yes",
  ],

  async run(context, { provider, yes }) {
    const { ask, say } = context;
    if (provider) ask.requireConsent(yes, "writing a DNS record");
    const operation = provider ? "domains.autoVerify" : "domains.verify";
    const call = await prepare(context, {
      operation,
      path: domains.itemPath,
      fixed: provider ? { provider } : undefined,
    });
    const { api, subject, ids, command } = call;
    call.announce();
    if (provider) await ask.consent(yes, `Write the DNS record for ${subject} at ${provider}?`);

    // A 2xx does not mean verified, and an answer that says no is no failure. Only the list tells.
    const sent = await api.json(call.request, Anything).catch((error: unknown) => {
      if (failedWith(error, Exit.unknownOutcome)) return error;
      throw error;
    });
    const domain = await domains.find(api, ids);
    const again = command("domains", "verify", textOf(domain?.domain) || (ids[0] ?? ""));
    const isVerified = domain?.verified === true;
    if (!isVerified && sent instanceof CliError) throw sent.with({ fix: again });

    const answer = sent instanceof CliError ? {} : omit(asRecord(sent), ["domain"]);
    if (isVerified) say.done(`Verified ${subject}`);
    // A person needs the proofs only while one is missing.
    await domains.show(context, api, {
      ...(isVerified && !context.out.isJson ? {} : answer),
      ...domain,
      verified: isVerified,
    });
    if (isVerified) return;
    throw new CliError(Exit.checkFailed, "not_verified", `${subject} is not verified yet`, {
      fix: `put one of the proofs in place, and then run: ${again}`,
    });
  },
});
