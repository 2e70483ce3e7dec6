import type { Members } from "../../cli/group.ts";

export default {
  show: () => import("./show.ts"),
  set: () => import("./set.ts"),
  add: () => import("./add.ts"),
  remove: () => import("./remove.ts"),
  list: () => import("./list.ts"),
  needed: () => import("./needed.ts"),
} satisfies Members;
