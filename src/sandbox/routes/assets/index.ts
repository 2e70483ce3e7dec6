import { assetRoutes } from "./assets.ts";
import { domainRoutes } from "./domains.ts";
import { repositoryRoutes } from "./repositories.ts";

export const ASSET_ROUTES = [domainRoutes, repositoryRoutes, assetRoutes];
