import { toCliError, usageError } from "../../errors.ts";
import { unwrapPasted } from "../../input/text.ts";
import { type Place, TypedYaml } from "../../input/typed-yaml.ts";
import { parseNumber } from "../../input/values.ts";
import {
  asSet,
  type Entry,
  FILE_LIMIT,
  isList,
  type Key,
  MAX_ENTRIES,
  type Section,
  type Sections,
  type Value,
  type Values,
  VERSION,
  type WorkspaceFile,
  withoutVariable,
} from "./file.ts";

/** In characters. Aliases could repeat one huge value a thousand times, so all texts together have a limit too. */
const LONGEST = { text: 8192, item: 1000, all: 4 * FILE_LIMIT.maxBytes };

/**
 * All of the file is understood, or it is refused with a line. Whether the platform would take a value is asked
 * later, and only if it does not have that value already. `exporter` is the command that writes such a file.
 */
export function readWorkspaceFile(
  name: string,
  bytes: Buffer,
  known: readonly Section[],
  exporter: string,
): WorkspaceFile {
  const yaml = new TypedYaml(name, bytes, `${MAX_ENTRIES} entries`);
  const example = `start from what \`pentestctl ${exporter}\` prints`;
  if (yaml.isBlank(yaml.root)) throw usageError(`${name} is empty`, example);
  // A newer file may have keys that we do not know.
  requireVersion(yaml, yaml.peek(yaml.root, "version"));
  const reader = new Reader(yaml, known);
  const keys = reader.keysWithin(undefined);
  for (const { key, parent } of known) {
    const misplaced = parent && yaml.peek(yaml.root, key);
    if (misplaced) throw yaml.error(misplaced, `${key} stands within an entry of ${parent.key}`);
  }
  const places = yaml.fields(yaml.root, "the file", ["version", "workspace", ...keys]);
  requireVersion(yaml, places.version);
  const sections = reader.sections(undefined, places);
  if (sections.size === 0)
    throw yaml.error(
      yaml.root,
      keys.length > 1 ? `the file has none of ${keys.join(", ")}` : `the key ${keys} is missing`,
      example,
    );
  return { name, workspace: places.workspace && yaml.text(places.workspace, "workspace"), sections };
}

function requireVersion(yaml: TypedYaml, version: Place | undefined): void {
  if (!version || Number(yaml.text(version, "version")) === VERSION) return;
  throw yaml.error(
    version,
    `this release reads only version ${VERSION}`,
    "upgrade pentestctl, or correct that line",
  );
}

type Places = Partial<Record<string, Place>>;

class Reader {
  #length = 0;

  constructor(
    private readonly yaml: TypedYaml,
    private readonly known: readonly Section[],
  ) {}

  keysWithin(parent: Section | undefined): string[] {
    return this.known.flatMap((section) => (section.parent === parent ? section.key : []));
  }

  sections(parent: Section | undefined, places: Places): Sections {
    const sections: Sections = new Map();
    for (const section of this.known) {
      const place = section.parent === parent && places[section.key];
      if (!place) continue;
      // Entries that were commented out must not read as a wish to prune them.
      if (parent && this.yaml.isBlank(place))
        throw this.yaml.error(place, `${section.key} is empty; [] stands for none`);
      sections.set(section, this.yaml.isNull(place) ? [] : this.#entries(section, place));
    }
    return sections;
  }

  #entries(section: Section, place: Place): Entry[] {
    const { yaml } = this;
    const { key, shape } = section;
    const keys = [
      ...Object.keys(section.fields),
      ...(section.takesId ? ["id"] : []),
      ...this.keysWithin(section),
    ];
    if (shape === "one entry") return [this.#entry(section, place, yaml.fields(place, key, keys))];
    if (shape === "map") {
      const [nameKey = "", ...others] = keys;
      return yaml.pairs(place, key, MAX_ENTRIES).map(([name, value]) => {
        const places = yaml.hasKeys(value)
          ? yaml.fields(value, "an entry", others)
          : { [others[0] ?? ""]: value };
        return this.#entry(section, value, places, { [nameKey]: name });
      });
    }
    const items = yaml.items(place, key, MAX_ENTRIES);
    if (!items) throw yaml.error(place, `${key} takes a list, in which each entry starts with "- "`);
    return items.map((item) => this.#entry(section, item, yaml.fields(item, "an entry", keys)));
  }

  #entry(section: Section, { line }: Place, places: Places, named: Values = {}): Entry {
    const { yaml } = this;
    const values = { ...named };
    const itemLines = new Map<string, number>();
    const error: Entry["error"] = (problem, { key = "", item, fix } = {}) =>
      yaml.error({ line: itemLines.get(`${key} ${item}`) ?? places[key]?.line ?? line }, problem, fix);
    for (const [key, field] of Object.entries(section.fields)) {
      const place = places[key];
      if (place) values[key] = this.#value(key, field, place, itemLines);
      else if (field.isRequired === "always" && !(key in values)) throw error(`this entry has no ${key}`);
    }
    const within = this.sections(section, places);
    return {
      line,
      id: places.id && yaml.text(places.id, "id"),
      values: { ...section.implied?.(values), ...values },
      within,
      error,
    };
  }

  #value(key: string, field: Key, place: Place, itemLines: Map<string, number>): Value {
    const { yaml } = this;
    const { type, nullMeans } = field;
    // A blank is what an unset variable leaves in a template, and must not clear anything.
    if (yaml.isBlank(place)) {
      const clears = nullMeans ? `null stands for ${nullMeans}` : isList(field) && "[] stands for none";
      throw yaml.error(place, [`${key} is empty`, field.notEmpty ?? clears].filter(Boolean).join("; "));
    }
    if (type === "boolean") return yaml.boolean(place, key);
    if (yaml.isNull(place) && nullMeans) return null;
    if (isList(field)) return this.#list(key, field, place, itemLines);
    if (yaml.isNull(place)) throw yaml.error(place, `${key} cannot be null; leave it out to leave it alone`);
    const text = this.#text(key, place, type === "prose" ? Infinity : LONGEST.text);
    return this.#at(place, () =>
      type === "number" ? parseNumber(text, key, 0, 1e9) : understood(key, field, text),
    );
  }

  /** A list, or items between commas as on the command line. */
  #list(key: string, field: Key, place: Place, itemLines: Map<string, number>): string[] {
    const { yaml } = this;
    const listed = yaml.isNull(place) ? [] : yaml.items(place, key, MAX_ENTRIES);
    const items: string[] = [];
    for (const one of listed ?? [place]) {
      const text = this.#text(key, one, LONGEST.item);
      const isWhole = listed && field.type === "list";
      const parts = isWhole ? [text] : text.split(field.type === "words" ? /[\s,]/ : ",").map(unwrapPasted);
      for (const part of parts.filter(Boolean)) {
        const item = this.#at(one, () => understood(key, field, part));
        itemLines.set(`${key} ${item}`, one.line);
        items.push(item);
      }
      if (items.length > MAX_ENTRIES) throw yaml.error(place, `${key} has over ${MAX_ENTRIES} items`);
    }
    if (items.length === 0 && field.notEmpty) throw yaml.error(place, `${key} is empty; ${field.notEmpty}`);
    return asSet(items);
  }

  #text(key: string, place: Place, longest: number): string {
    const text = this.yaml.text(place, key);
    this.#length += text.length;
    if (this.#length > LONGEST.all)
      throw this.yaml.error(place, "the aliases here repeat too much; use fewer of them");
    if (text.length <= longest) return text;
    throw this.yaml.error(place, `${key} is over the limit of ${longest} characters`);
  }

  #at<T>(place: Place, read: () => T): T {
    try {
      return read();
    } catch (error) {
      const { message, details } = toCliError(error);
      throw this.yaml.error(place, message, details.fix);
    }
  }
}

function understood(key: string, field: Key, text: string): string {
  return field.read ? field.read(withoutVariable(text, key, field), key) : text;
}
