import type { Members } from "../../cli/group.ts";

export default {
  preview: () => import("./preview.ts"),
  push: () => import("./push.ts"),
} satisfies Members;
