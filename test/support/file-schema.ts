import { isList, MAX_ENTRIES, VERSION } from "../../src/domain/plan/file.ts";
import { KINDS } from "../../src/domain/plan/resources/index.ts";

function schemaOf(key) {
  const { help, type, choices, pattern, nullMeans, notEmpty } = key;
  // The platform may have events that are newer than these.
  const text = {
    type: "string",
    minLength: 1,
    pattern: pattern?.source,
    [key.read ? "examples" : "enum"]: choices,
  };
  const forms = isList(key)
    ? [
        { type: "array", items: text, minItems: notEmpty && 1 },
        { type: "string", minLength: 1 },
      ]
    : [/^(boolean|number)$/.test(type) ? { type } : text, ...(nullMeans ? [{ type: "null" }] : [])];
  return { description: help, ...(forms.length > 1 ? { anyOf: forms } : forms[0]) };
}

const sectionsIn = (parent) =>
  Object.fromEntries(
    KINDS.filter((kind) => kind.parent === parent).map((kind) => [kind.key, sectionOf(kind)]),
  );

function sectionOf(kind) {
  const keys = Object.entries(kind.fields).slice(kind.shape === "map" ? 1 : 0);
  const required = keys.filter(([, { isRequired }]) => isRequired === "always").map(([name]) => name);
  const entry = {
    type: "object",
    properties: {
      ...Object.fromEntries(keys.map(([name, key]) => [name, schemaOf(key)])),
      ...(kind.takesId && {
        id: { description: "Its id, to rename it or to tell it from another of its name", type: "string" },
      }),
      ...sectionsIn(kind),
    },
    required: required.length > 0 ? required : undefined,
    additionalProperties: false,
  };
  const description = `The ${kind.plural}`;
  if (kind.shape === "one entry") return { description, ...entry };
  if (kind.shape === "map")
    return { description, type: "object", additionalProperties: { anyOf: [schemaOf(keys[0][1]), entry] } };
  return { description, type: "array", items: entry, maxItems: MAX_ENTRIES };
}

/** The JSON Schema of a workspace file, from the declarations that `apply` itself reads it by. */
export const FILE_SCHEMA = {
  $schema: "http://json-schema.org/draft-07/schema#",
  title: "A workspace file for `pentestctl apply`",
  type: "object",
  properties: {
    version: { const: VERSION },
    workspace: {
      description: "The id of the only workspace that this file may be applied to",
      type: "string",
    },
    ...sectionsIn(undefined),
  },
  additionalProperties: false,
};
