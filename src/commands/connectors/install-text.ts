import { flattened } from "../../cli/resource/writes.ts";
import { omit } from "../../cli/steps/answer.ts";
import type { SecretRequest } from "../../cli/steps/new-secret.ts";
import type { Issued } from "../../http/response.ts";
import type { Row } from "../../http/rows.ts";
import { isRecord } from "../../input/json.ts";
import { otherFields, textOf } from "../../terminal/view.ts";

// The text that installs a connector holds its key, under names that are not published.

const NAMES_INSTALL_TEXT =
  /command|manifest|install|enroll|script|docker|kube|k8s|helm|ya?ml|token|key|secret/i;
/** Where no name tells, a text that is shorter than this is a remark. */
const SHORTEST_INSTALL_TEXT = 40;
const USUAL = ["command", "docker_command", "enrollment_command", "token"];

const holdsText = ([key, value]: [string, unknown]): boolean =>
  !/_(at|id)$/.test(key) && !!value && (typeof value === "string" || typeof value === "object");

const namesIn = (value: unknown): string[] =>
  isRecord(value) ? Object.entries(value).flatMap(([key, inner]) => [key, ...namesIn(inner)]) : [];

const isNamedSo = (field: [string, unknown]): boolean =>
  holdsText(field) && [field[0], ...namesIn(field[1])].some((name) => NAMES_INSTALL_TEXT.test(name));

const isLong = (field: [string, unknown]): boolean =>
  holdsText(field) && field[0] !== "name" && textOf(field[1]).length >= SHORTEST_INSTALL_TEXT;

/** A connector that was read without asking for its install text, masked in case that came anyway. */
export function withoutInstallText(answer: unknown): Row {
  const fields = Object.entries(flattened(answer, "connector"));
  return Object.fromEntries(
    fields.map((field) => (isNamedSo(field) ? [field[0], "(see `connectors install`)"] : field)),
  );
}

/** One text alone can be run as it is. Several are each headed by a comment. */
export function issuedFrom(answer: unknown): Issued | undefined {
  const whole = flattened(answer, "connector");
  const fields = Object.entries(whole);
  const rank = ([key]: [string, unknown]): number => USUAL.indexOf(key) >>> 0;
  const texts = fields.filter(fields.some(isNamedSo) ? isNamedSo : isLong).sort((a, b) => rank(a) - rank(b));
  const parts = texts.map(([name, text]) =>
    texts.length > 1 ? `# ${name}\n${textOf(text).trimEnd()}\n` : textOf(text),
  );
  // Any other long text may quote the key.
  const record = omit(
    whole,
    [...texts, ...fields.filter(isLong)].map(([key]) => key),
  );
  return texts.length > 0 ? { record, secret: parts.join("\n") } : undefined;
}

/** All of a request for the install text but how it is sent. */
export const INSTALL_TEXT = {
  noun: "connector",
  complete: (record) => record,
  view: (record) => ({
    title: `Connector ${textOf(record.name)}`,
    fields: [["ID", record.id, "id"], ...otherFields(record, "id")],
  }),
  isLong: true,
  canBeReadAgain: true,
} satisfies Partial<SecretRequest>;
