import { route } from "../../api/operations.ts";
import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { obtainSecret } from "../../cli/steps/new-secret.ts";
import { KEEP_FLAGS, planHandover } from "../../cli/steps/secret-place.ts";
import { PRINTS_SECRET } from "../../cli/steps/stored-secret.ts";
import { connectors } from "../../domain/assets/resources/connectors.ts";
import { CliError, Exit } from "../../errors.ts";
import { Anything } from "../../http/response.ts";
import { INSTALL_TEXT, issuedFrom } from "./install-text.ts";

export default defineCommand({
  summary: "Get the install command of a connector",
  about:
    "The install command holds the connector's key, so it is a secret: --secret-file or --secret-cmd keeps it off the screen.",
  scopes: ["connectors:read", "connectors:write"],
  requires: ["enterprise", "admin"],
  ...PRINTS_SECRET,
  operations: ["connectors.get"],
  input: { id: connectors.argument, ...KEEP_FLAGS },
  examples: ["pentestctl connectors install 'Office VPN' --secret-file install.txt"],

  async run(context, input) {
    const handover = await planHandover(context, input, { replace: false });
    const { api } = await connect(context);
    const { id } = await chooseRecord(context, api, connectors.catalog, input.id);
    const issued = issuedFrom(
      await api.get(route("connectors.get", id), Anything, { include_command: true }),
    );
    if (!issued) throw new CliError(Exit.failure, "bad_response", "the answer has no install text");
    await obtainSecret(context, handover, {
      ...INSTALL_TEXT,
      send: async () => issued,
      onLostAnswer: async (error) => error,
    });
  },
});
