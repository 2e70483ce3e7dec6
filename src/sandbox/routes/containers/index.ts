import { imageRoutes } from "./images.ts";
import { registryRoutes } from "./registries.ts";

export const CONTAINER_ROUTES = [imageRoutes, registryRoutes];
