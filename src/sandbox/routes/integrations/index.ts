import { cloudAccountRoutes } from "./cloud-accounts.ts";
import { integrationRoutes } from "./integrations.ts";
import { integrationSettingRoutes } from "./settings.ts";
import { trackerRoutes } from "./trackers.ts";

export const INTEGRATION_ROUTES = [
  integrationRoutes,
  integrationSettingRoutes,
  trackerRoutes,
  cloudAccountRoutes,
];
