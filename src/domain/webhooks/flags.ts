import * as flag from "../../cli/flags.ts";
import type { Flag, Traits } from "../../cli/input.ts";
import { usageError } from "../../errors.ts";
import { parseEndpoint } from "../../input/address.ts";
import { NEW_UNIT, unitFlag } from "../assets/flags/business-unit.ts";
import { DELIVERED_EVENTS, EVENT_NAMES, EVENTS, spellEvent } from "./events.ts";

/** For an event that may be newer than this tool. */
export function eventName(help: string, traits?: Traits): Flag<string | undefined> {
  const parse = (typed: string, name: string): string => {
    if (typed.includes(",")) throw usageError(`${name} takes one event here, not a list`);
    return spellEvent(typed);
  };
  return flag.single("event", help, parse, { completes: DELIVERED_EVENTS, ...traits });
}

export const eventChoices = EVENT_NAMES.map((name) => ({
  name,
  value: name,
  description: EVENTS[name].meaning,
}));

export const SUBSCRIPTION_FLAGS = {
  url: flag.single("url", "The URL that events are sent to", parseEndpoint),
  events: flag.choices("event", "The events to send", [...EVENT_NAMES, "*"]),
  businessUnit: unitFlag("Send only this business unit's events (Enterprise plan)"),
  newUnit: NEW_UNIT,
};
