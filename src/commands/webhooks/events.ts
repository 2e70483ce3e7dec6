import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { EVENT_NAMES, EVENTS, type EventName } from "../../domain/webhooks/events.ts";
import type { Detail, Field } from "../../terminal/view.ts";
import { sampleEvent } from "./events/samples.ts";

export default defineCommand({
  summary: "List the webhook events and their fields",
  about:
    "Every delivery is {id, event, created_at, data}. Name an event for the fields of its data, and a sample.",
  input: { event: flag.argument(flag.choice("event", "The event", EVENT_NAMES)) },
  examples: ["pentestctl webhooks events", "pentestctl webhooks events scan.completed --jq .sample"],

  async run({ out, clock }, { event }) {
    const toJson = (name: EventName): object => ({
      event: name,
      meaning: EVENTS[name].meaning,
      fields: Object.entries(EVENTS[name].fields).map(([field, note]) => {
        const [type, ...meaning] = note.split(": ");
        return { name: field, type, meaning: meaning.join(": ") };
      }),
      sample: sampleEvent(name, clock.now()),
    });
    if (event) return out.record(toJson(event), reference(event, clock.now()));
    const columns = [
      { header: "Event", value: (name: EventName) => name, kind: "id" as const },
      { header: "Meaning", value: (name: EventName) => EVENTS[name].meaning },
      { header: "Fields", value: (name: EventName) => Object.keys(EVENTS[name].fields), optional: true },
    ];
    await out.list(EVENT_NAMES, { columns }, toJson);
  },
});

function reference(event: EventName, now: number): Detail {
  const { meaning, fields } = EVENTS[event];
  return {
    title: `${event}: ${meaning}`,
    fields: Object.entries(fields).map(([field, note]): Field => [`data.${field}`, note]),
    sections: [["Sample", JSON.stringify(sampleEvent(event, now), null, 2)]],
  };
}
