import { discoveredAssetRoutes } from "./assets.ts";
import { discoveryRoutes } from "./runs.ts";

export const DISCOVERY_ROUTES = [discoveryRoutes, discoveredAssetRoutes];
