import { scanAgentRoutes } from "./agents.ts";
import { scanExportRoutes } from "./exports.ts";
import { scanRepeatRoutes } from "./repeats.ts";
import { scanRoutes } from "./scans.ts";
import { scanStartRoutes } from "./start.ts";

export const SCAN_ROUTES = [scanStartRoutes, scanRoutes, scanRepeatRoutes, scanAgentRoutes, scanExportRoutes];
