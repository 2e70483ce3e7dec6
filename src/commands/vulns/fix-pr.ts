import { getFinding } from "../../api/findings.ts";
import { showResult, writing } from "../../cli/resource/writes.ts";
import { CliError, Exit, unlessStopped, usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { textOf } from "../../terminal/view.ts";
import { findingArgument } from "./argument.ts";

const linkOf = async (api: Api, [id = ""]: string[]): Promise<string> =>
  textOf((await getFinding(api, id)).fix_pr_url);

export default writing({
  summary: "Open a pull request that fixes a finding",
  about:
    "The platform writes the fix, for code findings and npm dependencies. A finding that already has a pull request gets no second one.",
  operation: "fixPr.create",
  alsoNeeds: ["findings.get"],
  path: { id: findingArgument },
  async before({ api, ids: [id = ""], subject, lock, command }) {
    await lock(`opening a pull request for ${id}`);
    const { fix_pr_url: url, fix_pr_eligible: isEligible, fix_pr_reason: why } = await getFinding(api, id);
    if (url) {
      const fix = `for a new one, first run: ${command("vulns", "detach-pr", id)}`;
      const message = `${subject} has a pull request already: ${textOf(url)}`;
      throw new CliError(Exit.failure, "already_exists", message, { fix });
    }
    if (isEligible === false)
      throw usageError(`the platform cannot fix ${subject}${why ? `: ${textOf(why)}` : ""}`);
  },
  question: ({ subject }) => `Open a pull request in the repository of ${subject}?`,
  proof: ({ ids }) => ({ before: "", read: (api) => linkOf(api, ids), shows: Boolean }),
  checkWith: ({ ids }) => ["vulns", "get", ...ids],
  done: ({ subject }) => `Asked for a pull request that fixes ${subject}`,
  async show({ context, api, ids, command }, answer) {
    // The answer's shape is not published, and the finding has the link.
    const url = await linkOf(api.quietly, ids).catch(unlessStopped);
    if (!url)
      context.say.line(`Its link is not known yet; look for it with: ${command("vulns", "get", ...ids)}`);
    await showResult(context, { ...answer, fix_pr_url: url || answer.fix_pr_url || null });
  },
  examples: ["pentestctl vulns fix-pr 1 --yes"],
});
