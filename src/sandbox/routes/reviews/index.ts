import { reviewListRoutes } from "./lists.ts";
import { reviewRoutes } from "./reviews.ts";

export const REVIEW_ROUTES = [reviewListRoutes, reviewRoutes];
