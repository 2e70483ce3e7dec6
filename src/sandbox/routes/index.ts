import type { Routes } from "../http/call.ts";
import { AGENT_RUN_ROUTES } from "./agent-runs/index.ts";
import { analyticsRoutes } from "./analytics.ts";
import { ASSET_ROUTES } from "./assets/index.ts";
import { auditRoutes } from "./audit/audit.ts";
import { CHAT_ROUTES } from "./chat/index.ts";
import { connectorRoutes } from "./connectors.ts";
import { CONTAINER_ROUTES } from "./containers/index.ts";
import { DISCOVERY_ROUTES } from "./discovery/index.ts";
import { FINDING_ROUTES } from "./findings/index.ts";
import { sharedPageRoutes } from "./findings/shares.ts";
import { INTEGRATION_ROUTES } from "./integrations/index.ts";
import { KNOWLEDGE_ROUTES } from "./knowledge/index.ts";
import { ORGANIZATION_ROUTES } from "./organization/index.ts";
import { acceptanceRoutes } from "./organization/invitations.ts";
import { pageRoutes } from "./pages.ts";
import { REVIEW_ROUTES } from "./reviews/index.ts";
import { SCAN_ROUTES } from "./scans/index.ts";
import { scheduleRoutes } from "./schedules.ts";
import { searchRoutes } from "./search.ts";
import { SIGN_IN_ROUTES } from "./sign-in/index.ts";
import { SUPPLY_CHAIN_ROUTES } from "./supply-chain/index.ts";
import { TEST_USER_ROUTES } from "./test-users/index.ts";
import { storageRoutes } from "./uploads/storage.ts";
import { uploadRoutes } from "./uploads/uploads.ts";
import { webhookRoutes } from "./webhooks.ts";

/** Those that take a token. Of two routes that match a path, the earlier answers. */
export const API_ROUTES: Routes[] = [
  ...SIGN_IN_ROUTES,
  ...FINDING_ROUTES,
  ...SCAN_ROUTES,
  uploadRoutes,
  ...ASSET_ROUTES,
  scheduleRoutes,
  ...REVIEW_ROUTES,
  ...TEST_USER_ROUTES,
  ...SUPPLY_CHAIN_ROUTES,
  webhookRoutes,
  searchRoutes,
  ...ORGANIZATION_ROUTES,
  auditRoutes,
  connectorRoutes,
  ...KNOWLEDGE_ROUTES,
  ...INTEGRATION_ROUTES,
  ...CHAT_ROUTES,
  analyticsRoutes,
  ...DISCOVERY_ROUTES,
  ...CONTAINER_ROUTES,
  ...AGENT_RUN_ROUTES,
];

/** Those outside the API, which take none of its tokens. */
export const OUTSIDE_ROUTES: Routes[] = [pageRoutes, acceptanceRoutes, storageRoutes, sharedPageRoutes];
