import type { Members } from "../../cli/group.ts";

export default {
  list: () => import("./list.ts"),
  get: () => import("./get.ts"),
  start: () => import("./start.ts"),
  wait: () => import("./wait.ts"),
  cancel: () => import("./cancel.ts"),
  diff: () => import("./diff.ts"),
  baseline: () => import("./baseline.ts"),
  sarif: () => import("./sarif.ts"),
} satisfies Members;
