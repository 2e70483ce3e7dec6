import type { Members } from "../../cli/group.ts";

export default {
  list: () => import("./list.ts"),
  get: () => import("./get.ts"),
  update: () => import("./update.ts"),
} satisfies Members;
