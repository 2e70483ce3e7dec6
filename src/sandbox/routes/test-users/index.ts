import { inboxRoutes } from "./inboxes.ts";
import { loginCheckRoutes } from "./login-checks.ts";
import { testUserRoutes } from "./test-users.ts";

export const TEST_USER_ROUTES = [testUserRoutes, loginCheckRoutes, inboxRoutes];
