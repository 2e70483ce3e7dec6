import { randomUUID } from "node:crypto";
import { once, setMaxListeners } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { authenticate } from "./access.ts";
import { faults } from "./faults.ts";
import { gzip } from "./gzip.ts";
import type { App } from "./http.ts";
import type { SandboxOptions, Token, Workspace } from "./model.ts";
import { pageRoutes } from "./pages.ts";
import { Platform } from "./platform.ts";
import { analyticsRoutes } from "./routes/analytics.ts";
import { assetRoutes } from "./routes/assets.ts";
import { auditRoutes } from "./routes/audit.ts";
import { auditTrail } from "./routes/audit-trail.ts";
import { billingRoutes } from "./routes/billing.ts";
import { bulkPushRoute } from "./routes/bulk-push.ts";
import { chatCredentialRoutes } from "./routes/chat-credentials.ts";
import { chatResultRoutes } from "./routes/chat-results.ts";
import { chatRoutes } from "./routes/chats.ts";
import { cloudAccountRoutes } from "./routes/cloud-accounts.ts";
import { connectorRoutes } from "./routes/connectors.ts";
import { discoveredAssetRoutes } from "./routes/discovered-assets.ts";
import { discoveryRoutes } from "./routes/discovery.ts";
import { domainRoutes } from "./routes/domains.ts";
import { findingRoutes } from "./routes/findings.ts";
import { fixPrRoutes } from "./routes/fix-prs.ts";
import { imageRoutes } from "./routes/images.ts";
import { inboxRoutes } from "./routes/inboxes.ts";
import { integrationSettingRoutes } from "./routes/integration-settings.ts";
import { integrationRoutes } from "./routes/integrations.ts";
import { inventoryRoutes } from "./routes/inventories.ts";
import { acceptancePage, invitationRoutes } from "./routes/invitations.ts";
import { knowledgeRoutes } from "./routes/knowledge.ts";
import { policyRoutes } from "./routes/knowledge-policies.ts";
import { repoKnowledgeRoutes } from "./routes/knowledge-repos.ts";
import { sourceRoutes } from "./routes/knowledge-sources.ts";
import { licenseRoutes } from "./routes/license.ts";
import { llmRoutes } from "./routes/llm.ts";
import { loginRoutes } from "./routes/login.ts";
import { loginCheckRoutes } from "./routes/login-checks.ts";
import { memberRoutes } from "./routes/members.ts";
import { organizationRoutes } from "./routes/organization.ts";
import { proofRoutes } from "./routes/proof.ts";
import { registryRoutes } from "./routes/registries.ts";
import { repositoryRoutes } from "./routes/repositories.ts";
import { reviewListRoutes } from "./routes/review-lists.ts";
import { reviewRoutes } from "./routes/reviews.ts";
import { runLogRoutes } from "./routes/run-logs.ts";
import { scanAgentRoutes } from "./routes/scan-agents.ts";
import { scanExportRoutes } from "./routes/scan-exports.ts";
import { scanRepeatRoutes } from "./routes/scan-repeats.ts";
import { scanStartRoute } from "./routes/scan-start.ts";
import { scanRoutes } from "./routes/scans.ts";
import { scheduleRoutes } from "./routes/schedules.ts";
import { searchRoutes } from "./routes/search.ts";
import { sessionRoutes } from "./routes/session.ts";
import { sharedPageRoute, shareRoutes } from "./routes/shares.ts";
import { storageRoutes } from "./routes/storage.ts";
import { supplyChainRoutes } from "./routes/supply-chain.ts";
import { testUserRoutes } from "./routes/test-users.ts";
import { ticketRoutes } from "./routes/tickets.ts";
import { tokenRoutes } from "./routes/tokens.ts";
import { trackerRoutes } from "./routes/trackers.ts";
import { uploadRoutes } from "./routes/uploads.ts";
import { webhookRoutes } from "./routes/webhooks.ts";
import { ALL_SCOPES, grantable } from "./scopes.ts";
import { type SeededTokens, seed } from "./seed.ts";
import { issueToken, signInDevice, signInRecord } from "./tokens.ts";

export interface Sandbox {
  url: string;
  platform: Platform;
  tokens: SeededTokens;
  /** A browser sign-in without the browser. Its ceiling is all that the role allows. */
  signIn(instanceId?: string, scopes?: string[]): ReturnType<typeof signInRecord>;
  issue(type: Token["type"], scopes?: string[]): string;
  close(): Promise<void>;
}

/** Serves a new simulated platform on loopback. */
export async function startSandbox(options: SandboxOptions): Promise<Sandbox> {
  const platform = new Platform(options);
  setMaxListeners(0, platform.stopped.signal);
  const server = createServer();
  await once(server.listen(options.port ?? 0, "127.0.0.1"), "listening");
  platform.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const tokens = seed(platform);
  const home = platform.workspaces[0] as Workspace;
  server.on("request", getRequestListener(buildApp(platform).fetch, { overrideGlobalObjects: false }));

  return {
    url: platform.url,
    platform,
    tokens,
    signIn(instanceId = randomUUID(), scopes = undefined) {
      const token = signInDevice(platform, home, {
        instanceId,
        deviceName: "sandbox",
        profile: "full",
        requested: ALL_SCOPES,
      });
      if (scopes && token.meta.session) {
        Object.assign(token.meta.session, { profile: "custom", requested: scopes });
        token.scopes = grantable(home.role, scopes);
      }
      return signInRecord(token);
    },
    issue: (type, scopes) => issueToken(platform, home, { type, name: "sandbox run", scopes }).meta.secret,
    async close() {
      platform.stop();
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

function buildApp(platform: Platform): App {
  const { latencyMs, failRate } = platform.options;
  const api: App = new Hono();
  if (latencyMs) api.use((_, next) => delay(latencyMs).then(next));
  if (failRate) api.use(faults(platform, failRate));
  api.use(gzip(platform));
  api.use(auditTrail(platform));
  loginRoutes(api, platform);
  api.use(authenticate(platform));
  for (const routes of [
    sessionRoutes,
    findingRoutes,
    ticketRoutes,
    scanStartRoute,
    scanRoutes,
    scanRepeatRoutes,
    scanAgentRoutes,
    scanExportRoutes,
    uploadRoutes,
    proofRoutes,
    fixPrRoutes,
    shareRoutes,
    bulkPushRoute,
    domainRoutes,
    repositoryRoutes,
    scheduleRoutes,
    reviewListRoutes,
    reviewRoutes,
    testUserRoutes,
    loginCheckRoutes,
    inboxRoutes,
    supplyChainRoutes,
    inventoryRoutes,
    assetRoutes,
    webhookRoutes,
    tokenRoutes,
    searchRoutes,
    organizationRoutes,
    memberRoutes,
    invitationRoutes,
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
    licenseRoutes,
    billingRoutes,
    discoveryRoutes,
    discoveredAssetRoutes,
    imageRoutes,
    registryRoutes,
    runLogRoutes,
    llmRoutes,
  ])
    routes(api, platform);

  const app: App = new Hono();
  pageRoutes(app, platform);
  acceptancePage(app, platform);
  storageRoutes(app, platform);
  sharedPageRoute(app, platform);
  app.route("/api/v1", api);
  app.notFound((call) =>
    call.json({ detail: `The sandbox has no route ${call.req.method} ${call.req.path}` }, 404),
  );
  return app;
}
