import { timeRange } from "../../input/time.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";
import { type FieldFlags, sentAs, unsent } from "./fields.ts";

/** `--from` and `--to`. `plural` completes "Only…". */
export function timeFields(plural: string): FieldFlags {
  const end =
    (index: number) =>
    (_: number, { invocation }: Context) =>
      timeRange(invocation.input)[index];
  return {
    from: sentAs("date_from", flag.time(`Only ${plural} since this date, time or age, such as 7d`), end(0)),
    to: sentAs(
      "date_to",
      flag.endTime(`Only ${plural} up to this date, time or age; a date includes its whole day`),
      end(1),
    ),
  };
}

/** The period of some figures. The platform heeds `from` and `to` only with the range `custom`. */
export const PERIOD_FIELDS: FieldFlags = {
  range: flag.choice("range", "The period to cover, ending now", ["7d", "30d", "90d", "all"], {
    conflicts: ["from"],
  }),
  from: sentAs(
    "",
    flag.time("Start the period at this date, time or age, such as 14d"),
    (_, { invocation, clock }) => {
      const [from, to = new Date(clock.now()).toISOString()] = timeRange(invocation.input);
      return { range: "custom", from, to };
    },
  ),
  to: unsent({
    ...flag.endTime("End the period at this date, time or age, and not now; a date includes its whole day"),
    needs: ["from"],
  }),
};
