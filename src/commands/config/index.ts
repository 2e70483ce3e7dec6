import type { Members } from "../../cli/group.ts";

export default {
  list: () => import("./list.ts"),
  get: () => import("./get.ts"),
  set: () => import("./set.ts"),
  unset: () => import("./unset.ts"),
} satisfies Members;
