import { omit } from "../../../cli/steps/answer.ts";
import type { SecretRequest } from "../../../cli/steps/new-secret.ts";
import type { Issued } from "../../../http/response.ts";
import { unwrap } from "../../../http/response.ts";
import type { Row } from "../../../http/rows.ts";
import { nameAndId, otherFields, textOf } from "../../../terminal/view.ts";

// The text that installs a connector holds its key, under names that are not published. So every field that is not
// known to be harmless counts as a part of the secret.

const HARMLESS = /^(id|name|\w*status|\w+_(at|id|by))$/;
const USUAL = ["command", "docker_command", "enrollment_command", "token"];

/** The record without anything that may hold the key, and all the texts that may, by their names. */
export function splitInstallText(answer: unknown): { record: Row; texts: [name: string, text: string][] } {
  const whole = unwrap(answer, "");
  const fields = Object.entries({ ...omit(whole, ["connector"]), ...unwrap(whole, "connector") });
  const isSecret = ([key, value]: [string, unknown]): boolean =>
    !HARMLESS.test(key) && !!value && (typeof value === "string" || typeof value === "object");
  const rank = (key: string): number => USUAL.indexOf(key) >>> 0;
  return {
    record: Object.fromEntries(fields.filter((field) => !isSecret(field))),
    texts: fields
      .filter(isSecret)
      .sort(([a], [b]) => rank(a) - rank(b))
      .map(([key, value]) => [key, textOf(value)]),
  };
}

/** One text alone can be run as it is. Several are each headed by a comment. */
export function issuedFrom(answer: unknown): Issued | undefined {
  const { record, texts } = splitInstallText(answer);
  const secret = texts
    .map(([name, text]) => (texts.length > 1 ? `# ${name}\n${text.trimEnd()}\n` : text))
    .join("\n");
  return secret ? { record, secret } : undefined;
}

/** All of a request for the install text but how it is sent. */
export const INSTALL_TEXT = {
  noun: "connector",
  complete: (record) => record,
  view: (record) => ({
    title: `Connector ${nameAndId(record.name, record.id)}`,
    fields: otherFields(record, ""),
  }),
  isLong: true,
  canBeReadAgain: true,
} satisfies Partial<SecretRequest>;
