import type { ResourceSpec } from "../../cli/resource/spec.ts";
import { resource } from "../../cli/resource/verbs.ts";
import type { Row } from "../../http/rows.ts";
import { isRecord } from "../../input/json.ts";
import { textOf } from "../../terminal/view.ts";
import { present } from "../../terminal/words.ts";

/** An empty list means all assets. */
export const limitsIn = ({ scopes }: Row): unknown =>
  (Array.isArray(scopes) &&
    (scopes.map((one) => (isRecord(one) ? `${textOf(one.type)}=${textOf(one.value)}` : one)).join(", ") ||
      "all assets")) ||
  undefined;

const BY_EMAIL = {
  name: "email",
  isKnownByName: true,
  spelling: (email) => email.toLowerCase(),
  hidden: ["scopes", "firstName", "lastName"],
} satisfies Partial<ResourceSpec>;

export const members = resource({
  ...BY_EMAIL,
  noun: "member",
  routes: "members",
  example: "lee@acme.example",
  columns: [
    ["E-mail", "email", "id"],
    ["Role", "role"],
    ["Sees", limitsIn],
    ["Name", ({ firstName, lastName }) => present([firstName, lastName]).join(" ")],
    ["Status", "status", "state"],
    ["Joined", "joinedAt", "time"],
  ],
});

export const invitations = resource({
  ...BY_EMAIL,
  noun: "invitation",
  routes: "invitations",
  example: "sam@acme.example",
  columns: [
    ["E-mail", "email", "id"],
    ["Role", "role"],
    ["Expires", "expiresAt", "time"],
    ["Sees", limitsIn],
    ["State", "state", "state"],
    ["Sent", "createdAt", "time"],
  ],
});
