import { billingRoutes } from "./billing.ts";
import { invitationRoutes } from "./invitations.ts";
import { licenseRoutes } from "./license.ts";
import { memberRoutes } from "./members.ts";
import { organizationRoutes } from "./organization.ts";

export const ORGANIZATION_ROUTES = [
  organizationRoutes,
  memberRoutes,
  invitationRoutes,
  licenseRoutes,
  billingRoutes,
];
