import * as v from "valibot";
import { route } from "../http/address.ts";
import type { Api } from "../http/client.ts";
import { shown } from "../http/response.ts";

export const PROVIDERS = ["linear", "jira"] as const;

/** Where tickets go. Without `collection_id` the platform's routes decide. */
export interface TicketTarget {
  provider: (typeof PROVIDERS)[number];
  collection_id?: string;
}

const TicketPreview = v.looseObject({
  mode: v.string(),
  existing_ticket: v.nullish(v.looseObject({ ticket_url: v.nullish(v.string()), remote_ticket_id: shown })),
  destination: v.nullish(
    v.looseObject({ collection_id: shown, collection_name: shown, via: shown, route_label: shown }),
  ),
  ticket_type: shown,
  assignee: v.nullish(v.looseObject({ id: shown, name: shown })),
  pentest_group: v.nullish(
    v.looseObject({ remote_id: shown, remote_name: shown, remote_url: shown, status: shown }),
  ),
  ticket: v.looseObject({
    title: shown,
    description: shown,
    labels: shown,
    priority: shown,
    due_date: shown,
    jira_priority: shown,
  }),
});
export type TicketPreview = v.InferInput<typeof TicketPreview>;

export function previewTicket(api: Api, findingId: string, target: TicketTarget): Promise<TicketPreview> {
  return api.get(route`/vulnerabilities/${findingId}/preview`, TicketPreview, { ...target });
}

/** Never repeated: a second push could race the first into a second ticket or group. */
export async function pushTicket(api: Api, findingId: string, body: TicketTarget): Promise<void> {
  await api.write({ method: "POST", path: route`/vulnerabilities/${findingId}/push`, body });
}
