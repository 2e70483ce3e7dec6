import { route } from "../../api/operations.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { obtainSecret } from "../../cli/steps/new-secret.ts";
import { KEEP_FLAGS, keepWords, planHandover } from "../../cli/steps/secret-place.ts";
import { connectors } from "../../domain/assets/resources/connectors.ts";
import { unknownOutcome } from "../../errors.ts";
import { watchForNew } from "../../http/read-back.ts";
import { INSTALL_TEXT, issuedFrom } from "./install-text.ts";

export default defineCommand({
  summary: "Create a connector, and get its install command",
  about:
    "The install command holds the connector's key, so it is a secret: --secret-file or --secret-cmd keeps it off the screen. `connectors install` gets it again.",
  requires: ["enterprise"],
  operations: ["connectors.create", "connectors.list"],
  input: { name: flag.asked(flag.argument(flag.text("name", "What to call the connector"))), ...KEEP_FLAGS },
  examples: ["pentestctl connectors create Datacenter --secret-file install.txt"],

  async run(context, input) {
    const handover = await planHandover(context, input, { replace: false });
    const session = await connect(context);
    const { api, announce, command } = session;
    const name =
      input.name ??
      (await context.ask.text({ message: "What is the connector called?", flag: "<name>" }, (typed) =>
        typed.trim(),
      ));
    const findNew = watchForNew(
      api,
      (reader) => connectors.all(reader),
      (connector) => connector.name === name,
      await connectors.refuseDuplicate(session, name),
    );
    announce();
    await obtainSecret(context, handover, {
      ...INSTALL_TEXT,
      async send() {
        const issued = issuedFrom(await api.write({ ...route("connectors.create"), body: { name } }));
        if (issued) return issued;
        throw unknownOutcome("the platform took the request, but its answer has no install text");
      },
      async onLostAnswer(error) {
        const made = await findNew();
        if (!made) return error.with({ fix: command("connectors", "list") });
        const message = `the connector ${made.id} was created, but its install text did not arrive`;
        return error.with({ message, fix: command("connectors", "install", made.id, ...keepWords(input)) });
      },
    });
  },
});
