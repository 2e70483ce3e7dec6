import type { Plan, Workspace } from "./model.ts";
import { DAY_MS, type Platform, USER_EMAIL } from "./platform.ts";

// Written from the API's reference, and not from the client's declarations: a wrong path or scope must not
// agree with itself.

/** A kind of record that is listed whole, read and deleted. */
export interface PlainResource {
  /** For errors. */
  noun: string;
  path: string;
  /** The field of the answer that holds the list. Without one, the answer is a bare array. */
  listKey?: string;
  scopes: { read: string; write: string };
  /** The plans that have it, if not all do. */
  plans?: Plan[];
  idPrefix: string;
  /** What the first workspace starts with. */
  samples(acme: Workspace, platform: Platform): Record<string, unknown>[];
}

export const PLAIN_RESOURCES: PlainResource[] = [
  {
    noun: "Schedule",
    path: "/schedules",
    listKey: "schedules",
    scopes: { read: "schedules:read", write: "schedules:write" },
    plans: ["pro", "enterprise"],
    idPrefix: "sched",
    samples: ({ domains: [shop], repositories: [payments] }, platform) =>
      [
        {
          name: "Weekly shop pentest",
          cron: "0 2 * * 1",
          timezone: "Europe/Berlin",
          isPaused: false,
          domain_ids: [shop?.id],
          repository_ids: null,
          last_run_status: "ok",
          last_run_at: platform.iso(-4 * DAY_MS),
          next_run_at: platform.iso(3 * DAY_MS),
          run_count: 12,
        },
        {
          name: "Monthly payments review",
          cron: "0 6 1 * *",
          timezone: "UTC",
          isPaused: true,
          domain_ids: null,
          repository_ids: [payments?.id],
          last_run_status: null,
          last_run_at: null,
          next_run_at: null,
          run_count: 0,
        },
      ].map((fields) => ({
        ...fields,
        focus: null,
        last_run_error: null,
        created_by: USER_EMAIL,
        createdAt: platform.iso(-90 * DAY_MS),
      })),
  },
];
