import { type Delivery, getDelivery, hasStatus, sendTestDelivery } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { TEST_EVENT } from "../../domain/webhooks/events.ts";
import { webhooks } from "../../domain/webhooks/resources.ts";
import { CliError, Exit, fixIfUnknown, ignoring } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { poll } from "../../http/polling.ts";
import { READS_LOG } from "./log/flags.ts";
import { LogTail, mayFinishBy } from "./log/reader.ts";
import { deliveryDetail, lastErrorOf } from "./log/views.ts";

const MAX_WAIT_MS = 60_000;

export default defineCommand({
  summary: "Have the platform send a test event",
  about: "The event is webhook.test. It is signed, retried and logged like any other.",
  operations: ["webhooks.test"],
  input: {
    id: webhooks.argument,
    wait: flag.toggle("Wait up to a minute, and fail unless the receiver accepts it", READS_LOG),
  },
  examples: ["pentestctl webhooks test wh_af9e3081 --wait"],

  async run(context, input) {
    const { out, say, progress } = context;
    const { api, announce, command } = await connect(context);
    const { id } = await chooseRecord(context, api, webhooks.catalog, input.id);
    const fix = command("webhooks", "deliveries", id);
    const withFix = fixIfUnknown(fix);
    announce();
    if (!input.wait) {
      await sendTestDelivery(api, id).catch(withFix);
      say.done(`A test event is on its way. See how it went: ${fix}`);
      return out.isJson ? out.record({ webhook_id: id, queued: true }) : undefined;
    }

    const delivery = await progress
      .during("Waiting for the delivery", () => testAndWait(api, id))
      .catch(withFix);
    if (delivery) await out.record(delivery, deliveryDetail(delivery));
    if (delivery && hasStatus(delivery, "sent")) return;
    const why = lastErrorOf(delivery);
    if (!why && delivery?.status !== "failed") {
      const message = `the test event was not delivered within ${MAX_WAIT_MS / 1000} s`;
      throw new CliError(Exit.temporary, "timeout", message, { fix });
    }
    const still = delivery?.status === "failed" ? "" : "; the platform is still trying";
    const message = `the receiver did not accept the test event (${why || "no reason given"})${still}`;
    throw new CliError(Exit.failure, "delivery_failed", message);
  },
});

/** The answer to the request has no published shape, so the delivery is found as a new test event in the log. */
async function testAndWait(api: Api, id: string): Promise<Delivery | undefined> {
  const tail = await LogTail.atEnd(api, id);
  await sendTestDelivery(api, id);
  const deadline = api.options.clock.now() + MAX_WAIT_MS;
  let delivery: Delivery | undefined;
  const check = async (timed: Api): Promise<boolean> => {
    delivery ??= (await tail.readNew(timed)).find(({ event_type }) => event_type === TEST_EVENT);
    delivery &&= (await getDelivery(timed, id, delivery.id).catch(ignoring(Exit.temporary))) ?? delivery;
    return !!delivery && !mayFinishBy(delivery, deadline);
  };
  await api.within(MAX_WAIT_MS, (timed) =>
    poll(timed, { pauseMs: () => 500 }, () => check(timed).catch(ignoring(Exit.temporary))),
  );
  return delivery;
}
