import * as flag from "../../../cli/flags.ts";
import type { Flag } from "../../../cli/input.ts";
import { parseReference } from "../../../input/reference.ts";
import { union } from "../../../input/sets.ts";
import { splitList } from "../../../input/values.ts";

/** Deliveries by id or link, each once. */
export function deliveryArguments(help: string): Flag<string[]> {
  return flag.argument(
    flag.several("delivery", help, (typed, name) =>
      union(splitList(typed, name).map((one) => parseReference(one, "delivery"))),
    ),
  );
}
