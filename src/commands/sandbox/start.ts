import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { openSandbox, SANDBOX_FLAGS, SIMULATION } from "./options.ts";

const DEFAULT_PORT = 8470;

export default defineCommand({
  summary: "Serve a sandbox until Ctrl-C",
  about: `${SIMULATION} It keeps its state in memory, and listens on port ${DEFAULT_PORT} unless told otherwise.`,
  input: {
    ...SANDBOX_FLAGS,
    auth: flag.withDefault(
      flag.choice("kind", "Which way of signing in to suggest", ["device", "personal", "service"]),
      "device",
    ),
  },
  examples: ["pentestctl sandbox start", "pentestctl sandbox start --port 0 --role analyst --json"],

  async run(context, { auth, ...input }) {
    const { out, say } = context;
    context.holdInterrupts();
    const sandbox = await openSandbox(context, input, DEFAULT_PORT);
    try {
      const { url } = sandbox;
      const tokens = Object.entries(sandbox.tokens);
      const secrets = Object.fromEntries(tokens.map(([key, token]) => [key, token.meta.secret]));
      if (out.isJson) await out.write(await out.json({ url, tokens: secrets }, true));
      else {
        await out.record(undefined, {
          title: "Sandbox",
          fields: [
            ["URL", url, "url"],
            ...tokens.map(([, token]): [string, string] => [token.name, token.meta.secret]),
          ],
        });
      }

      say.note(`\n${SIMULATION}\nIn another terminal:`);
      const wayIn =
        auth === "device"
          ? `pentestctl login --account sandbox --base-url ${url}`
          : `export PENTESTCTL_BASE_URL=${url} PENTESTCTL_TOKEN=${secrets[auth]}`;
      say.note(`  ${wayIn}`, "strong");
      if (auth === "device") say.note("Without a keychain, add --storage file.", "muted");
      await context.interrupted();
    } finally {
      await sandbox.close();
    }
  },
});
