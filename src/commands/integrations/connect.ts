import { type Command, defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { flagName } from "../../cli/input.ts";
import { secretField } from "../../cli/resource/fields.ts";
import { linking } from "../../cli/resource/links.ts";
import type { RequestSpec } from "../../cli/resource/request.ts";
import { writing } from "../../cli/resource/writes.ts";
import { noBrowserFlag } from "../../cli/steps/links.ts";
import { INSTALLATION } from "../../domain/assets/resources/repositories.ts";
import { usageError } from "../../errors.ts";
import { parseEndpoint } from "../../input/address.ts";
import { cleanToken } from "../../input/secret.ts";
import { without } from "../../input/sets.ts";
import { providerArgument } from "./providers.ts";

const TOKEN = secretField("access_token", "the access token", cleanToken);

const BY_TOKEN = {
  gitlab: { instanceUrl: flag.single("url", "The URL of a self-managed GitLab", parseEndpoint) },
  bitbucket: {
    accountEmail: flag.id("address", "The e-mail address of the Bitbucket account that the token belongs to"),
  },
};

const WORDS = {
  summary: "Connect GitHub, GitLab, Bitbucket or Slack",
  examples: [],
} satisfies Partial<RequestSpec>;

const inBrowser = linking("url", {
  ...WORDS,
  operation: "integrations.installUrl",
  path: { provider: providerArgument(["github", "slack"]) },
  done: () => "Finish connecting at this link",
});

function byToken(provider: keyof typeof BY_TOKEN, isCheck: boolean): Command {
  return writing({
    ...WORDS,
    operation: `${provider}.${isCheck ? "validate" : "connect"}`,
    fields: { secretFile: flag.asked(TOKEN), installation: INSTALLATION, ...BY_TOKEN[provider] },
    checkWith: () => (isCheck ? "run it again; a check stores nothing" : ["integrations", "list"]),
    isCheck,
    envelope: "integration",
    done: () =>
      isCheck ? `The token works for ${provider}, and nothing was stored` : `Connected ${provider}`,
  });
}

export default defineCommand({
  ...WORDS,
  about:
    "GitHub and Slack are connected in the browser. GitLab and Bitbucket take an access token, from a file or a " +
    "prompt. Jira and Linear are connected in the dashboard.",
  requires: ["admin"],
  operations: [
    "integrations.installUrl",
    "gitlab.connect",
    "gitlab.validate",
    "bitbucket.connect",
    "bitbucket.validate",
  ],
  input: {
    provider: providerArgument(["github", "slack", "gitlab", "bitbucket"]),
    noBrowser: noBrowserFlag,
    ...flag.section("With an access token", {
      secretFile: TOKEN,
      check: flag.toggle("Only test the token, and store nothing"),
      installation: { ...INSTALLATION, help: "Replace the token of this installation" },
      ...BY_TOKEN.gitlab,
      ...BY_TOKEN.bitbucket,
    }),
  },
  examples: [
    "pentestctl integrations connect github",
    "pentestctl integrations connect gitlab --secret-file provider.token --check",
    "pentestctl integrations connect bitbucket --secret-file provider.token --account-email ada@acme.example",
  ],

  run(context, input) {
    const { provider, check } = input;
    const takesToken = provider === "gitlab" || provider === "bitbucket";
    const command = takesToken ? byToken(provider, check) : inBrowser;
    const fitting = [...Object.keys(command.input), "provider", ...(takesToken ? ["check"] : [])];
    const stray = without(Object.keys(input), fitting).find((key) => context.invocation.typed[key]);
    if (stray) throw usageError(`${flagName(stray)} is not for ${provider}`);
    return command.run(context, input);
  },
});
