import type { Members } from "../../cli/group.ts";

export default {
  list: () => import("./list.ts"),
  update: () => import("./update.ts"),
} satisfies Members;
