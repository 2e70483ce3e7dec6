import { sessionRoutes } from "./session.ts";
import { tokenRoutes } from "./tokens.ts";

export const SIGN_IN_ROUTES = [sessionRoutes, tokenRoutes];
