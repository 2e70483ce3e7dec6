import { type Members, under } from "../../cli/group.ts";

export default {
  list: () => import("./list.ts"),
  get: () => import("./get.ts"),
  start: () => import("./start.ts"),
  wait: () => import("./wait.ts"),
  cancel: () => import("./cancel.ts"),
  rerun: () => import("./rerun.ts"),
  template: () => import("./template.ts"),
  delete: () => import("./delete.ts"),
  ...under("Result commands", {
    diff: () => import("./diff.ts"),
    baseline: () => import("./baseline.ts"),
    report: () => import("./report.ts"),
    sarif: () => import("./sarif.ts"),
    "upload-sarif": () => import("./upload-sarif.ts"),
    traffic: () => import("./traffic.ts"),
    retest: () => import("./retest.ts"),
    retests: () => import("./retests.ts"),
  }),
  ...under("Agent commands", {
    agents: () => import("./agents.ts"),
    trace: () => import("./trace.ts"),
    message: () => import("./message.ts"),
    work: () => import("./work.ts"),
    budget: () => import("./budget.ts"),
  }),
} satisfies Members;
