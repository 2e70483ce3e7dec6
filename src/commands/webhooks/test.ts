import { hasStatus, sendTestDelivery } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { CliError, Exit, fixIfUnknown } from "../../errors.ts";
import { textOf } from "../../terminal/view.ts";
import { TEST_WAIT_MS, testAndWait } from "./log/test-delivery.ts";
import { deliveryDetail } from "./log/views.ts";
import { READS_LOG, webhooks } from "./resource.ts";

export default defineCommand({
  summary: "Have the platform send a test event",
  about: "The event is webhook.test. It is signed, retried and logged like any other.",
  effect: "write",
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
    const why = textOf(delivery?.last_error ?? delivery?.response_status);
    if (!why && delivery?.status !== "failed") {
      throw new CliError(
        Exit.temporary,
        "timeout",
        `the test event was not delivered within ${TEST_WAIT_MS / 1000} s`,
        { fix },
      );
    }
    const still = delivery?.status === "failed" ? "" : "; the platform is still trying";
    throw new CliError(
      Exit.failure,
      "delivery_failed",
      `the receiver did not accept the test event (${why || "no reason given"})${still}`,
    );
  },
});
