import { stripComments } from "jsonc-parser/lib/esm/main.js";
import { Document, Lexer, Scalar, visit } from "yaml";
import { eventsOf, isEnabled, unitOf, type Webhook } from "../../../api/webhooks.ts";
import { Exit, failedWith } from "../../../errors.ts";
import { compareText } from "../../../input/grouping.ts";
import { decodeText } from "../../../input/text.ts";
import { inertJson, unicodeEscape } from "../../../terminal/inert.ts";
import { planChanges } from "../apply/plan.ts";
import { readWebhookFile, VERSION } from "../apply/read-file.ts";

interface Exported {
  version: number;
  webhooks: { url: string; events: string[]; active: boolean; business_unit: string | null }[];
}

/** Every key is written, so that `apply --check` sees any change. The same webhooks give the same bytes. */
export function exported(webhooks: Webhook[]): Exported {
  const entries = webhooks.map((webhook) => ({
    url: String(webhook.url),
    events: eventsOf(webhook),
    active: isEnabled(webhook),
    business_unit: unitOf(webhook),
  }));
  const keyOf = ({ url, business_unit }: Exported["webhooks"][number]): string =>
    `${url} ${business_unit ?? ""}`;
  return {
    version: VERSION,
    webhooks: entries.sort((a, b) => compareText(keyOf(a), keyOf(b))),
  };
}

/** Escapes unusual characters, which must all be in double quotes. `apply` would read an unusual blank as a space. */
const escaped = (text: string): string => inertJson(text).replace(/[^\S \n]|[\u200B\uFFFD]/g, unicodeEscape);

export const asJson = (file: Exported): string => escaped(`${JSON.stringify(file, null, 2)}\n`);

export function asYaml(file: Exported): string {
  const document = new Document(file, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list, path) {
      list.flow = path.length > 3;
    },
    Scalar(_, scalar) {
      if (typeof scalar.value === "string" && !/^\w[\w./:?=&%@+~-]*$/.test(scalar.value))
        scalar.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return escaped(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true, flowCollectionPadding: false }));
}

/** What would be lost if `text` replaced the `old` file, as words that follow its name: "has comments". */
export function lossIn(old: Buffer, text: string, live: Webhook[]): string | undefined {
  const held = decodeText(old);
  if (held.trim() === "" || held === text) return undefined;
  try {
    const { steps } = planChanges(readWebhookFile("", old), live, {
      prune: false,
      fixForDuplicates: () => "",
    });
    if (steps.some(({ action }) => action !== "keep")) return "has entries that differ from the platform";
  } catch (error) {
    if (!failedWith(error, Exit.usage)) throw error;
    return "has content that `webhooks apply` does not take";
  }
  const hasComments =
    [...new Lexer().lex(held)].some((token) => token.startsWith("#")) ||
    (/^\s*[{/]/.test(held) && stripComments(held) !== held);
  return hasComments ? "has comments" : undefined;
}
