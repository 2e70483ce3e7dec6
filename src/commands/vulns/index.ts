import type { Members } from "../../cli/group.ts";

export default {
  list: () => import("./list.ts"),
  get: () => import("./get.ts"),
  history: () => import("./history.ts"),
  update: () => import("./update.ts"),
  retest: () => import("./retest.ts"),
  check: () => import("./check.ts"),
  stats: () => import("./stats.ts"),
  report: () => import("./report.ts"),
} satisfies Members;
