import { llmRoutes } from "./llm.ts";
import { runLogRoutes } from "./logs.ts";

export const AGENT_RUN_ROUTES = [runLogRoutes, llmRoutes];
