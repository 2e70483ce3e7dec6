import { stripComments } from "jsonc-parser/lib/esm/main.js";
import { Document, isScalar, Lexer, Scalar, visit } from "yaml";
import { inertJson, unicodeEscape } from "../../../terminal/inert.ts";

/** Escapes unusual characters, which must all be in double quotes. `apply` would read an unusual blank as a space. */
const escaped = (text: string): string => inertJson(text).replace(/[^\S \n]|[\u200B\uFFFD]/g, unicodeEscape);

export const asJson = (file: object): string => escaped(`${JSON.stringify(file, null, 2)}\n`);

/** Words of ASCII between single blanks. The library quotes those that YAML would misread. */
const PLAIN = /^\w( ?[\w./:?=&%@+~,'()-])*$/;

export function asYaml(file: object): string {
  const document = new Document(file, { compat: "yaml-1.1", aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.every(isScalar);
    },
    Scalar(_, scalar) {
      if (typeof scalar.value === "string" && !PLAIN.test(scalar.value)) scalar.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return escaped(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true, flowCollectionPadding: false }));
}

export function hasComments(text: string): boolean {
  return (
    [...new Lexer().lex(text)].some((token) => token.startsWith("#")) ||
    (/^\s*[{/]/.test(text) && stripComments(text) !== text)
  );
}
