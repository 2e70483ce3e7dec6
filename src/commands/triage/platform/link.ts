import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import type { Rules } from "../../../domain/vulnerabilities/model.ts";
import type { Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import type { Api } from "../../../http/client.ts";
import type { Event, Item } from "../screen/state.ts";

/** What the platform's side of the screen shares. */
export interface Link {
  context: Context;
  session: Session;
  rules: Rules;
  /** For what only the screen needs, and so ends with it. */
  reads: Api;
  /** The rows that are shown while the queue is read have none. */
  vulnerabilities: Map<Item, Vulnerability>;
  tell(event: Event): void;
}
