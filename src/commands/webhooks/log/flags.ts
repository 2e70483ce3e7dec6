import * as flag from "../../../cli/flags.ts";
import type { Flag, Traits } from "../../../cli/input.ts";
import { parseReference } from "../../../input/reference.ts";
import { union } from "../../../input/sets.ts";
import { splitList } from "../../../input/values.ts";

/** The scope and operations of a flag that makes its command read the delivery log. */
export const READS_LOG: Traits = {
  scopes: [{ scope: "webhooks:read" }],
  operations: ["deliveries.list", "deliveries.get"],
};

/** Deliveries by id or link, each once. */
export function deliveryArguments(help: string): Flag<string[]> {
  return flag.argument(
    flag.several("delivery", help, (typed, name) =>
      union(splitList(typed, name).map((one) => parseReference(one, "delivery"))),
    ),
  );
}
