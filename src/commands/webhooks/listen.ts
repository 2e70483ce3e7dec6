import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { DELIVERED_EVENTS } from "../../domain/webhooks/events.ts";
import { usageError } from "../../errors.ts";
import { parseHttpUrl } from "../../input/address.ts";
import { READS_LOG } from "./log/flags.ts";
import { SECRET_FLAGS, secretSources } from "./signing/secret-sources.ts";

export default defineCommand({
  summary: "Receive webhook events on this machine, and print or forward them",
  about:
    "With --poll it reads the delivery log of an existing webhook, so real events reach a machine that has " +
    "no public URL. It handles each event once, oldest first. What it forwards is signed with " +
    "--secret-file, or else PENTESTCTL_WEBHOOK_SECRET, or else the secret that the account keeps; printing " +
    "needs no secret. Without --poll it is a real HTTP receiver: it verifies each delivery, drops " +
    "duplicates, and answers 2xx only once the event is printed or forwarded. Either way, a changed secret " +
    "is picked up without a restart.",
  effect: "local",
  input: {
    poll: flag.toggle("Take the events from the log of --webhook, every 2 s, and open no port", {
      needs: ["webhook"],
      conflicts: ["host", "port"],
      ...READS_LOG,
    }),
    since: flag.time("Start with what was logged since this date, time or age, such as 2h", {
      alias: "from",
      needs: ["poll"],
    }),
    ...flag.section("The signing secret", SECRET_FLAGS),
    host: flag.withDefault(flag.text("host", "The address to listen on"), "127.0.0.1"),
    port: flag.withDefault(flag.integer("The port to listen on; 0 takes a free one", 0, 65_535), 8471),
    events: flag.choices("event", "Handle only these events", [...DELIVERED_EVENTS, "*"]),
    forwardTo: flag.single(
      "url",
      "Pass each delivery on to this URL, byte for byte: --concurrency at a time, or in order with --poll",
      parseHttpUrl,
      { notReadOnly: "sends events to a receiver" },
    ),
    count: flag.integer("Stop after this many deliveries", 1, 1e9, { alias: "limit", short: "-L" }),
  },
  examples: [
    "pentestctl webhooks listen --poll --webhook wh_af9e3081 --forward-to http://localhost:3000/hooks --secret-file hook.secret",
    "pentestctl webhooks listen --poll --webhook wh_af9e3081 --from 2h --json",
    "pentestctl webhooks listen --secret-file hook.secret",
    "pentestctl webhooks listen --webhook wh_af9e3081 --forward-to http://localhost:3000/hooks",
    "pentestctl webhooks listen --secret-file hook.secret --events scan.completed --limit 1 --json",
  ],

  async run(context, { poll, since, host, port, events, forwardTo, count, secretFile, webhook }) {
    const options = { events: events?.includes("*") ? undefined : events, forwardTo, count };
    if (poll && webhook) {
      if (secretFile.length > 1) throw usageError("--poll signs with one secret, so give one --secret-file");
      const { pollEvents } = await import("./listen/poller.ts");
      return pollEvents(context, options, { webhook, since, secretFile: secretFile[0] });
    }
    const sources = await secretSources(context, { secretFile, webhook });
    const { serveEvents } = await import("./listen/server.ts");
    return serveEvents(context, options, { host, port, sources });
  },
});
