import { bulkPushRoutes } from "./bulk-push.ts";
import { findingRoutes } from "./findings.ts";
import { fixPrRoutes } from "./fix-prs.ts";
import { proofRoutes } from "./proof.ts";
import { shareRoutes } from "./shares.ts";
import { ticketRoutes } from "./tickets.ts";

export const FINDING_ROUTES = [
  findingRoutes,
  ticketRoutes,
  proofRoutes,
  fixPrRoutes,
  shareRoutes,
  bulkPushRoutes,
];
