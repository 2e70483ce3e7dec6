import { MAX_IN_BULK, pushInBulk, type TicketTarget } from "../../api/tickets.ts";
import type { Api } from "../../http/client.ts";

/** How long a push waits for others to share its request. */
const GATHER_MS = 50;

/** Batches the pushes that start at about the same time into one request, whose outcome each of them gets. */
export function bulkPusher(api: Api, target: TicketTarget): (id: string) => Promise<void> {
  let open: { ids: string[]; sent: Promise<void> } | undefined;
  const gather = (): NonNullable<typeof open> => {
    const ids: string[] = [];
    const sent = api.options.clock.sleep(GATHER_MS).then(() => {
      if (open?.ids === ids) open = undefined;
      return pushInBulk(api, ids, target);
    });
    return { ids, sent };
  };
  return (id) => {
    if (!open || open.ids.length === MAX_IN_BULK) open = gather();
    open.ids.push(id);
    return open.sent;
  };
}
