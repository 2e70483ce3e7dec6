import type { Members } from "../../cli/group.ts";

export default {
  list: () => import("./list.ts"),
  preview: () => import("./preview.ts"),
  push: () => import("./push.ts"),
  sync: () => import("./sync.ts"),
} satisfies Members;
