import { knowledgeRoutes } from "./documents.ts";
import { policyRoutes } from "./policies.ts";
import { repoKnowledgeRoutes } from "./repos.ts";
import { sourceRoutes } from "./sources.ts";

export const KNOWLEDGE_ROUTES = [knowledgeRoutes, policyRoutes, repoKnowledgeRoutes, sourceRoutes];
