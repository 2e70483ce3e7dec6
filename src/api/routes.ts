export interface Route {
  method: string;
  path: string;
  /** Null if it needs none. */
  scope: string | null;
  /** The scope is not published, and follows from the area. */
  is_scope_assumed: boolean;
  /** Its answer is one list, paged or not. */
  is_list: boolean;
}

/** Every operation of the API, with its scope, and whether it is a list. A question mark follows a scope that is assumed. */
const TABLE = `
GET /scans scans:read list
POST /scans scans:write
GET /scans/{scanId} scans:read
PATCH /scans/{scanId} scans:write
DELETE /scans/{scanId} scans:write
POST /scans/{scanId}/cancel scans:write
POST /scans/{scanId}/rerun scans:write
POST /scans/{scanId}/retest-all scans:write
GET /scans/{scanId}/retests scans:read list
GET /scans/{scanId}/template scans:read
GET /scans/{scanId}/report scans:read
POST /scans/{scanId}/report/exports scans:write?
GET /scans/{scanId}/sarif scans:read
POST /scans/{scanId}/sarif scans:write?
GET /scans/{scanId}/traffic/export scans:read
GET /scans/{scanId}/agents scans:read list
GET /scans/{scanId}/trace scans:read list
GET /scans/{scanId}/trace/{eventId} scans:read
GET /scans/{scanId}/work scans:read
GET /scans/{scanId}/work/{agentId} scans:read
POST /scans/{scanId}/message scans:message?
GET /scans/{scanId}/budget scans:read
POST /scans/{scanId}/budget scans:write
GET /scans/{scanId}/approvals scans:read list
POST /scans/{scanId}/approvals/{approvalId} scans:approve
GET /vulnerabilities vulnerabilities:read list
GET /vulnerabilities/{vulnerabilityId} vulnerabilities:read
PATCH /vulnerabilities/{vulnerabilityId} vulnerabilities:write
POST /vulnerabilities/bulk-update vulnerabilities:write
GET /vulnerabilities/{vulnerabilityId}/history vulnerabilities:read list
GET /vulnerabilities/{vulnerabilityId}/http-exchanges vulnerabilities:read list
GET /vulnerabilities/{vulnerabilityId}/screenshots vulnerabilities:read list
GET /vulnerabilities/{vulnerabilityId}/screenshots/{ordinal} vulnerabilities:read
POST /vulnerabilities/{vulnerabilityId}/retest scans:write
POST /vulnerabilities/retest scans:write
POST /vulnerabilities/{vulnerabilityId}/create-fix-pr vulnerabilities:write
PUT /vulnerabilities/{vulnerabilityId}/fix-pr vulnerabilities:write
DELETE /vulnerabilities/{vulnerabilityId}/fix-pr vulnerabilities:write
GET /fix-pr-settings vulnerabilities:read?
PATCH /fix-pr-settings vulnerabilities:write?
GET /vulnerabilities/{vulnerabilityId}/preview integrations:read
POST /vulnerabilities/{vulnerabilityId}/push vulnerabilities:write?
POST /vulnerabilities/bulk-push vulnerabilities:write?
GET /vulnerabilities/{vulnerabilityId}/share vulnerabilities:read?
POST /vulnerabilities/{vulnerabilityId}/share vulnerabilities:write?
DELETE /vulnerabilities/{vulnerabilityId}/share vulnerabilities:write?
GET /domains assets:read list
POST /domains assets:write
PATCH /domains/{domainId} assets:write
DELETE /domains/{domainId} assets:write
POST /domains/{domainId}/verify assets:write
POST /domains/{domainId}/auto-verify assets:write
GET /repositories assets:read list
POST /repositories assets:write
PATCH /repositories/{repositoryId} assets:write
DELETE /repositories/{repositoryId} assets:write
GET /repositories/{repositoryId}/branches assets:read list
GET /repositories/{repositoryId}/pull-requests assets:read list
GET /schedules schedules:read list
POST /schedules schedules:write
GET /schedules/{scheduleId} schedules:read
PATCH /schedules/{scheduleId} schedules:write
DELETE /schedules/{scheduleId} schedules:write
GET /schedules/{scheduleId}/template schedules:read
POST /schedules/{scheduleId}/trigger schedules:write
GET /search none?
GET /tokens tokens:write? list
POST /tokens tokens:write
DELETE /tokens/{tokenId} tokens:write
GET /webhooks webhooks:read list
POST /webhooks webhooks:write
GET /webhooks/{webhookId} webhooks:read
PATCH /webhooks/{webhookId} webhooks:write
DELETE /webhooks/{webhookId} webhooks:write
GET /webhooks/{webhookId}/deliveries webhooks:read list
GET /webhooks/{webhookId}/deliveries/{deliveryId} webhooks:read
POST /webhooks/{webhookId}/deliveries/{deliveryId}/resend webhooks:write?
POST /webhooks/{webhookId}/test webhooks:write?
GET /organization organizations:read
PATCH /organization organizations:write
GET /settings/notifications organizations:read
PATCH /settings/notifications organizations:write
GET /organization/members members:read list
POST /organization/members members:write?
PATCH /organization/members/{membershipId} members:write
DELETE /organization/members/{membershipId} members:write
GET /organization/invitations invitations:read list
DELETE /organization/invitations/{invitationId} invitations:write
GET /pr-reviews pr_reviews:read list
GET /pr-reviews/{prReviewId} pr_reviews:read
GET /pr-reviews/findings pr_reviews:read list
POST /pr-reviews/start pr_reviews:write
GET /pr-reviews/settings pr_reviews:read
PATCH /pr-reviews/settings pr_reviews:write
GET /connectors connectors:read list
POST /connectors connectors:write
GET /connectors/{connectorId} connectors:read
GET /connectors/{connectorId}/status connectors:read
DELETE /connectors/{connectorId} connectors:write
GET /knowledge knowledge:read list
POST /knowledge knowledge:write
PATCH /knowledge/{documentId} knowledge:write
DELETE /knowledge/{documentId} knowledge:write
GET /knowledge/policies knowledge:read list
POST /knowledge/policies knowledge:write
DELETE /knowledge/policies/{policyKey} knowledge:write
GET /knowledge/repos knowledge:read list
GET /knowledge/repos/{repo}/entries knowledge:read
PATCH /knowledge/repos/{repo}/profile knowledge:write
GET /knowledge/sources knowledge:read list
PATCH /knowledge/sources/{sourceId} knowledge:write
DELETE /knowledge/sources/{sourceId} knowledge:write
GET /knowledge/sources/{sourceId}/documents knowledge:read list
POST /uploads/request uploads:write
PUT {signed_url} none
POST /uploads/complete uploads:write
DELETE /uploads/{uploadId} uploads:write
GET /integrations integrations:read
DELETE /integrations/{provider} integrations:write
POST /integrations/{provider}/install-url integrations:write
GET /integrations/{provider}/settings integrations:read
PATCH /integrations/{provider}/settings integrations:write
GET /integrations/{provider}/preview integrations:read?
POST /integrations/{provider}/test-ticket integrations:write?
GET /integrations/{provider}/priorities integrations:read? list
GET /integrations/{provider}/users integrations:read? list
POST /integrations/jira/server/connect integrations:write
POST /integrations/gitlab/connect integrations:write
POST /integrations/gitlab/validate integrations:write
POST /integrations/bitbucket/connect integrations:write
POST /integrations/bitbucket/validate integrations:write
POST /integrations/{provider}/connect integrations:write?
POST /integrations/{provider}/validate integrations:write?
POST /integrations/azure_repos/connect integrations:write
POST /integrations/azure_repos/validate integrations:write
POST /integrations/azure_repos/verify integrations:write
POST /integrations/azure_repos/hooks integrations:write
GET /integrations/azure_repos/repositories integrations:read list
GET /integrations/cloud integrations:read list
POST /integrations/cloud integrations:write
POST /integrations/cloud/{id}/projects integrations:write
DELETE /integrations/cloud/{id} integrations:write
GET /chat chat:read list
POST /chat chat:write
GET /chat/usage chat:read
GET /chat/{chatId} chat:read
POST /chat/{chatId}/message chat:write
GET /chat/{chatId}/messages chat:read list
POST /chat/{chatId}/wake chat:write
GET /chat/{chatId}/approvals/{approvalId} chat:read
POST /chat/{chatId}/approvals/{approvalId} chat:write?
PUT /chat/{chatId}/auto-topup-limit chat:write?
GET /chat/{chatId}/credentials chat:read
POST /chat/{chatId}/credentials chat:write
DELETE /chat/{chatId}/credentials chat:write
PUT /chat/{chatId}/domains chat:write
GET /chat/{chatId}/files chat:read list
GET /chat/{chatId}/files/download chat:read
GET /chat/{chatId}/files/archive chat:read
GET /chat/{chatId}/findings chat:read list
GET /chat/{chatId}/findings/{findingId} chat:read
POST /chat/{chatId}/findings/{findingId}/file chat:write?
POST /chat/{chatId}/share chat:write?
POST /chat/{chatId}/terminal chat:write?
GET /analytics/overview analytics:read
GET /analytics/stats analytics:read
GET /analytics/scan-frequency analytics:read
GET /domains/{domainId}/test-users test_users:read list
POST /domains/{domainId}/test-users test_users:write
PATCH /domains/{domainId}/test-users/{userId} test_users:write
DELETE /domains/{domainId}/test-users/{userId} test_users:write
POST /domains/{domainId}/test-users/provision-inbox test_users:write
GET /domains/{domainId}/test-users/{userId}/inbox test_users:read list
GET /domains/{domainId}/test-users/{userId}/inbox/{messageId} test_users:read
POST /domains/{domainId}/test-users/{userId}/verify test_users:write
GET /domains/{domainId}/test-users/{userId}/verify test_users:read
GET /domains/{domainId}/login-evidence/{checkId}/{attempt}/{kind} test_users:read
GET /networks/{networkId}/test-users test_users:read? list
POST /networks/{networkId}/test-users test_users:write?
PATCH /networks/{networkId}/test-users/{userId} test_users:write?
DELETE /networks/{networkId}/test-users/{userId} test_users:write?
POST /networks/{networkId}/test-users/{userId}/verify test_users:write?
GET /networks/{networkId}/test-users/{userId}/verify test_users:read?
GET /license license:read
GET /supply-chain/summary supply_chain:read?
POST /supply-chain/pentest supply_chain:write?
POST /repositories/{repositoryId}/supply-chain/scan supply_chain:write?
GET /repositories/{repositoryId}/supply-chain/summary supply_chain:read?
GET /repositories/{repositoryId}/supply-chain/findings supply_chain:read? list
GET /repositories/{repositoryId}/supply-chain/components supply_chain:read? list
GET /repositories/{repositoryId}/supply-chain/sbom supply_chain:read?
PATCH /repositories/{repositoryId}/supply-chain/policy supply_chain:write?
POST /cli/login none
POST /cli/login/poll none
POST /cli/login/complete none
GET /cli/login none
GET /cli/login/poll none
GET /cli/session none
PATCH /cli/session none
DELETE /cli/session none
GET /billing/credits billing:read
GET /billing/scan-limit billing:read?
POST /billing/topup billing:write
POST /billing/checkout billing:write
POST /billing/portal billing:write
GET /billing/auto-topup billing:read
PUT /billing/auto-topup billing:write
GET /workspaces none list
POST /workspaces organizations:write
POST /workspaces/{organizationId}/token none
GET /asset-discovery discovery:read? list
POST /asset-discovery discovery:write?
GET /asset-discovery/runs/{runId} discovery:read?
GET /asset-discovery/assets discovery:read? list
PATCH /asset-discovery/assets/{assetId} discovery:write?
POST /asset-discovery/assets/{assetId}/import discovery:write?
GET /asset-discovery/schedule discovery:read?
PATCH /asset-discovery/schedule discovery:write?
GET /containers/summary containers:read?
GET /containers/images containers:read? list
POST /containers/images containers:write?
GET /containers/images/{imageId} containers:read?
PATCH /containers/images/{imageId} containers:write?
DELETE /containers/images/{imageId} containers:write?
GET /containers/images/{imageId}/components containers:read? list
GET /containers/images/{imageId}/findings containers:read? list
GET /containers/images/{imageId}/sbom containers:read?
GET /containers/images/{imageId}/scans containers:read? list
POST /containers/images/{imageId}/scans containers:write?
GET /containers/registries containers:read? list
POST /containers/registries containers:write?
GET /containers/registries/ecr-setup containers:read?
GET /containers/registries/{registryId} containers:read?
DELETE /containers/registries/{registryId} containers:write?
POST /containers/registries/{registryId}/verify containers:write?
GET /containers/registries/{registryId}/repositories containers:read list
GET /containers/registries/{registryId}/versions containers:read list
GET /containers/registries/{registryId}/webhook containers:write
POST /containers/registries/{registryId}/webhook containers:write?
GET /run-logs logs:read? list
GET /run-logs/{run_type}/{run_id} logs:read?
GET /run-logs/diagnostics logs:read?
GET /metrics logs:read?
GET /llm-requests logs:read? list
GET /audit audit:read list
GET /llm-costs llm:read?
GET /llm-costs/runs/{runType}/{runId} llm:read?
GET /llm-settings llm:read?
PUT /llm-settings llm:write?`;

export const ROUTES: Route[] = TABLE.trim()
  .split("\n")
  .map((line) => {
    const [method = "", path = "", scope = "", kind] = line.split(" ");
    const name = scope.replace("?", "");
    return {
      method,
      path,
      scope: name === "none" ? null : name,
      is_scope_assumed: name !== scope,
      is_list: kind === "list",
    };
  });
