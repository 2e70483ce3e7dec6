import { chatRoutes } from "./chats.ts";
import { chatCredentialRoutes } from "./credentials.ts";
import { chatResultRoutes } from "./results.ts";

export const CHAT_ROUTES = [chatRoutes, chatCredentialRoutes, chatResultRoutes];
