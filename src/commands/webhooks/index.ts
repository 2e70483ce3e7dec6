import { type Members, under } from "../../cli/group.ts";

export default {
  ...under("Subscription commands", {
    list: () => import("./list.ts"),
    get: () => import("./get.ts"),
    create: () => import("./create.ts"),
    update: () => import("./update.ts"),
    rotate: () => import("./rotate.ts"),
    delete: () => import("./delete.ts"),
    secret: () => import("./secret.ts"),
    export: () => import("./export.ts"),
    apply: () => import("./apply.ts"),
  }),
  ...under("Delivery commands", {
    deliveries: () => import("./deliveries.ts"),
    test: () => import("./test.ts"),
    resend: () => import("./resend.ts"),
  }),
  ...under("Receiver commands", {
    listen: () => import("./listen.ts"),
    replay: () => import("./replay.ts"),
    verify: () => import("./verify.ts"),
    trigger: () => import("./trigger.ts"),
    check: () => import("./check.ts"),
    events: () => import("./events.ts"),
  }),
} satisfies Members;
