import { SaxesParser } from "saxes";

/** The elements of a document that a strict parser has accepted. */
export function elementsOf(xml) {
  const elements = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => elements.push({ tag: name, ...attributes }));
  parser.write(xml).close();
  return elements;
}

export const count = (elements, tag) => elements.filter((element) => element.tag === tag).length;
