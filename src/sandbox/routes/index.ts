import type { Routes } from "../http/call.ts";
import { llmRoutes } from "./agent-runs/llm.ts";
import { runLogRoutes } from "./agent-runs/logs.ts";
import { analyticsRoutes } from "./analytics.ts";
import { assetRoutes } from "./assets/assets.ts";
import { domainRoutes } from "./assets/domains.ts";
import { repositoryRoutes } from "./assets/repositories.ts";
import { auditRoutes } from "./audit/audit.ts";
import { chatRoutes } from "./chat/chats.ts";
import { chatCredentialRoutes } from "./chat/credentials.ts";
import { chatResultRoutes } from "./chat/results.ts";
import { connectorRoutes } from "./connectors.ts";
import { imageRoutes } from "./containers/images.ts";
import { registryRoutes } from "./containers/registries.ts";
import { discoveredAssetRoutes } from "./discovery/assets.ts";
import { discoveryRoutes } from "./discovery/runs.ts";
import { findingRoutes } from "./findings/findings.ts";
import { fixPrRoutes } from "./findings/fix-prs.ts";
import { proofRoutes } from "./findings/proof.ts";
import { sharedPageRoutes, shareRoutes } from "./findings/shares.ts";
import { ticketRoutes } from "./findings/tickets.ts";
import { cloudAccountRoutes } from "./integrations/cloud-accounts.ts";
import { integrationRoutes } from "./integrations/integrations.ts";
import { integrationSettingRoutes } from "./integrations/settings.ts";
import { trackerRoutes } from "./integrations/trackers.ts";
import { knowledgeRoutes } from "./knowledge/documents.ts";
import { policyRoutes } from "./knowledge/policies.ts";
import { repoKnowledgeRoutes } from "./knowledge/repos.ts";
import { sourceRoutes } from "./knowledge/sources.ts";
import { billingRoutes } from "./organization/billing.ts";
import { acceptanceRoutes, invitationRoutes } from "./organization/invitations.ts";
import { memberRoutes } from "./organization/members.ts";
import { organizationRoutes } from "./organization/organization.ts";
import { pageRoutes } from "./pages.ts";
import { reviewListRoutes } from "./reviews/lists.ts";
import { reviewRoutes } from "./reviews/reviews.ts";
import { scanAgentRoutes } from "./scans/agents.ts";
import { scanExportRoutes } from "./scans/exports.ts";
import { scanRoutes } from "./scans/scans.ts";
import { scanStartRoutes } from "./scans/start.ts";
import { scheduleRoutes } from "./schedules.ts";
import { searchRoutes } from "./search.ts";
import { sessionRoutes } from "./sign-in/session.ts";
import { tokenRoutes } from "./sign-in/tokens.ts";
import { inventoryRoutes } from "./supply-chain/inventories.ts";
import { supplyChainRoutes } from "./supply-chain/supply-chain.ts";
import { inboxRoutes } from "./test-users/inboxes.ts";
import { loginCheckRoutes } from "./test-users/login-checks.ts";
import { testUserRoutes } from "./test-users/test-users.ts";
import { storageRoutes } from "./uploads/storage.ts";
import { uploadRoutes } from "./uploads/uploads.ts";
import { webhookRoutes } from "./webhooks.ts";

/** The routes that need a token. Of two routes that match a path, the earlier answers. */
export const API_ROUTES: Routes[] = [
  sessionRoutes,
  tokenRoutes,

  findingRoutes,
  ticketRoutes,
  proofRoutes,
  fixPrRoutes,
  shareRoutes,
  scanStartRoutes,
  scanRoutes,
  scanAgentRoutes,
  scanExportRoutes,
  uploadRoutes,
  domainRoutes,
  repositoryRoutes,
  assetRoutes,
  scheduleRoutes,
  reviewListRoutes,
  reviewRoutes,
  testUserRoutes,
  loginCheckRoutes,
  inboxRoutes,
  supplyChainRoutes,
  inventoryRoutes,
  webhookRoutes,
  searchRoutes,

  organizationRoutes,
  memberRoutes,
  invitationRoutes,
  billingRoutes,
  auditRoutes,
  connectorRoutes,
  knowledgeRoutes,
  policyRoutes,
  repoKnowledgeRoutes,
  sourceRoutes,

  integrationRoutes,
  integrationSettingRoutes,
  trackerRoutes,
  cloudAccountRoutes,
  chatRoutes,
  chatCredentialRoutes,
  chatResultRoutes,
  analyticsRoutes,
  discoveryRoutes,
  discoveredAssetRoutes,
  imageRoutes,
  registryRoutes,
  runLogRoutes,
  llmRoutes,
];

/** The routes outside the API, which need no API token. */
export const OUTSIDE_ROUTES: Routes[] = [pageRoutes, acceptanceRoutes, storageRoutes, sharedPageRoutes];
