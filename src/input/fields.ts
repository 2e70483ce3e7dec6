import { usageError } from "../errors.ts";
import { excessIn, parseJson } from "./json.ts";
import { parseAssignment } from "./values.ts";

/** The values of each field, as JSON texts, so that a long number is sent as it was typed. */
export type Fields = Map<string, string[]>;

/** `key=text` from `-f`, and `key=json` from `-F`. */
export function parseFields(texts: string[], jsons: string[]): Fields {
  const fields: Fields = new Map();
  const add = (key: string, json: string): unknown => fields.set(key, [...(fields.get(key) ?? []), json]);
  for (const [key, text] of texts.map((typed) => parseAssignment(typed, "-f")))
    add(key, JSON.stringify(text));
  for (const [key, json] of jsons.map((typed) => parseAssignment(typed, "-F"))) {
    if (parseJson(json) === undefined)
      throw usageError(`the value of -F ${key} is ${excessIn(json) ?? "not JSON; for text, use -f"}`);
    add(key, json.trim());
  }
  return fields;
}

export function fieldsAsQuery(fields: Fields): Record<string, string[]> {
  const text = (json: string): string => (json.startsWith('"') ? JSON.parse(json) : json);
  return Object.fromEntries([...fields].map(([key, values]) => [key, values.map(text)]));
}

/** `key[]` makes an array. A JSON object cannot hold any other key twice. */
export function fieldsAsBody(fields: Fields): string {
  const members = [...fields].map(([key, values]) => {
    if (key.endsWith("[]")) return `${JSON.stringify(key.slice(0, -2))}:[${values.join(",")}]`;
    if (new Set(values).size > 1 || fields.has(`${key}[]`)) {
      throw usageError(`the field ${key} has several values; for an array, write each as '${key}[]=…'`);
    }
    return `${JSON.stringify(key)}:${values[0]}`;
  });
  return `{${members.join(",")}}`;
}
