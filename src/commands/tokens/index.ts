import type { Members } from "../../cli/group.ts";

export default {
  list: () => import("./list.ts"),
  create: () => import("./create.ts"),
  rotate: () => import("./rotate.ts"),
  revoke: () => import("./revoke.ts"),
} satisfies Members;
