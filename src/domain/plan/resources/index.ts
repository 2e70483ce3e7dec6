import { domainKind, repoKind } from "./assets.ts";
import type { Kind } from "./kind.ts";
import { scheduleKind } from "./schedules.ts";
import { policyKind, reviewKind } from "./settings.ts";
import { testUserKind } from "./test-users.ts";
import { webhookKind } from "./webhooks.ts";

/** In the order in which they are applied, so each comes after those that it names. */
export const KINDS: Kind[] = [
  repoKind,
  domainKind,
  testUserKind,
  scheduleKind,
  reviewKind,
  policyKind,
  webhookKind,
];
