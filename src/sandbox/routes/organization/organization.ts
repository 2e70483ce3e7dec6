import * as v from "valibot";
import { asAdmin, needs } from "../../access/guards.ts";
import type { Routes } from "../../http/call.ts";
import { bodyOf, count, filled, optionalFlag } from "../../http/requests.ts";
import type { Workspace } from "../../model.ts";
import { perWorkspace } from "../../store.ts";

const Reminders = v.object({
  sla_reminders_enabled: optionalFlag,
  sla_reminder_email: optionalFlag,
  sla_reminder_slack: optionalFlag,
  sla_warning_days: v.optional(count),
});

const remindersOf = perWorkspace(() => ({
  sla_reminders_enabled: true,
  sla_reminder_email: true,
  sla_reminder_slack: false,
  sla_warning_days: 3,
}));

const shown = ({ id, name, plan }: Workspace): object => ({ id, name, plan });

export const organizationRoutes: Routes = (api) => {
  const [read, write] = [needs("organizations:read"), needs("organizations:write")];

  api.get("/organization", read, (call) => call.json(shown(call.var.workspace)));
  api.patch("/organization", write, asAdmin, async (call) =>
    call.json(shown(Object.assign(call.var.workspace, await bodyOf(call, v.object({ name: filled }))))),
  );

  api.get("/settings/notifications", read, (call) => call.json(remindersOf(call)));
  api.patch("/settings/notifications", write, asAdmin, async (call) =>
    call.json(Object.assign(remindersOf(call), await bodyOf(call, Reminders))),
  );
};
