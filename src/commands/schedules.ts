import { resource } from "../cli/resource/verbs.ts";

const schedules = resource({
  noun: "schedule",
  path: "/schedules",
  scopes: { read: "schedules:read", write: "schedules:write" },
  name: "name",
  example: "Weekly shop pentest",
  derive: ({ isPaused }) => ({ state: isPaused ? "paused" : "active" }),
  hidden: ["isPaused"],
  columns: [
    ["State", "state", "state"],
    ["Name", "name"],
    ["Next run", "next_run_at", "time"],
    ["Cron", "cron"],
    ["Time zone", "timezone"],
    ["Last run", "last_run_at", "time"],
    ["Last result", "last_run_status"],
    ["Created", "createdAt", "time"],
  ],
});

export default {
  list: schedules.list({
    about: "A schedule starts a pentest again and again. Schedules need the Pro or Enterprise plan.",
  }),
  get: schedules.get(),
  delete: schedules.delete({ about: "It starts no more pentests, and cannot be brought back." }),
};
