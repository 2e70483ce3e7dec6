import { inventoryRoutes } from "./inventories.ts";
import { supplyChainRoutes } from "./supply-chain.ts";

export const SUPPLY_CHAIN_ROUTES = [supplyChainRoutes, inventoryRoutes];
