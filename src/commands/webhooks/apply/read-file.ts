import { spellEvent } from "../../../domain/webhooks/events.ts";
import { type CliError, toCliError, usageError } from "../../../errors.ts";
import { parseEndpoint } from "../../../input/address.ts";
import { type Place, TypedYaml } from "../../../input/typed-yaml.ts";

// The file that `export` writes and `apply` reads.

export const VERSION = 1;
export const MAX_ENTRIES = 1000;
export const FILE_LIMIT = { what: "the file of webhooks", maxBytes: 2 ** 20 };

/** A key that an entry leaves out keeps its value on the platform. */
export interface Entry {
  line: number;
  url: string;
  events: { name: string; line: number }[];
  active?: boolean;
  /** Null for the whole workspace. */
  unit?: string | null;
}

export interface WebhookFile {
  entries: Entry[];
  errorAt(line: number, problem: string, fix?: string): CliError;
}

const MAX_EVENTS = 100;
const LONGEST = { url: 8192, events: 1000, business_unit: 1000 };

/** All of the file is understood, or it is refused with a line. `name` starts each error. */
export function readWebhookFile(name: string, bytes: Buffer): WebhookFile {
  const yaml = new TypedYaml(name, bytes, `${MAX_ENTRIES} entries`);
  const example = "start from what `pentestctl webhooks export` prints";
  if (yaml.isBlank(yaml.root)) throw usageError(`${name} is empty`, example);
  // A newer file may have keys that we do not know.
  requireVersion(yaml, yaml.peek(yaml.root, "version"));
  const { version, webhooks } = yaml.fields(yaml.root, "the file", ["version", "webhooks"]);
  requireVersion(yaml, version);
  if (!webhooks) throw yaml.error(yaml.root, "the key webhooks is missing", example);
  const items = yaml.isNull(webhooks) ? [] : yaml.items(webhooks, "webhooks", MAX_ENTRIES);
  if (!items) throw yaml.error(webhooks, 'webhooks takes a list, in which each entry starts with "- "');
  return {
    entries: items.map((item) => readEntry(yaml, item)),
    errorAt: (line, ...why) => yaml.error({ line }, ...why),
  };
}

function requireVersion(yaml: TypedYaml, version: Place | undefined): void {
  if (!version || Number(yaml.text(version, "version")) === VERSION) return;
  throw yaml.error(
    version,
    `this release reads only version ${VERSION}`,
    "upgrade pentestctl, or correct that line",
  );
}

function readEntry(yaml: TypedYaml, item: Place): Entry {
  const fields = yaml.fields(item, "an entry", ["url", "events", "active", "business_unit"]);
  const { url, events, active, business_unit } = fields;
  if (!url || !events) throw yaml.error(item, `this entry has no ${url ? "events" : "url"}`);
  return {
    line: item.line,
    url: readUrl(yaml, url),
    events: readEvents(yaml, events),
    active: active && yaml.boolean(active, "active"),
    unit: business_unit && readUnit(yaml, business_unit),
  };
}

/** Aliases could repeat one huge value a thousand times. */
function shortText(yaml: TypedYaml, place: Place, what: keyof typeof LONGEST): string {
  const text = yaml.text(place, what);
  if (text.length > LONGEST[what])
    throw yaml.error(place, `${what} is over the limit of ${LONGEST[what]} characters`);
  return text;
}

function readUrl(yaml: TypedYaml, place: Place): string {
  const text = shortText(yaml, place, "url");
  if (/\$\{|\{\{/.test(text)) throw yaml.error(place, "url holds a variable, and none is filled in");
  try {
    return parseEndpoint(text, "url");
  } catch (error) {
    throw yaml.error(place, toCliError(error).message);
  }
}

/** A list, or names between commas as on the command line. */
function readEvents(yaml: TypedYaml, place: Place): Entry["events"] {
  const events: Entry["events"] = [];
  for (const item of yaml.items(place, "events", MAX_EVENTS) ?? [place]) {
    const names = shortText(yaml, item, "events")
      .split(/[\s,]+/)
      .filter(Boolean);
    if (events.length + names.length > MAX_EVENTS)
      throw yaml.error(place, `events has over ${MAX_EVENTS} names`);
    events.push(...names.map((name) => ({ name: spellEvent(name), line: item.line })));
  }
  if (events.length === 0) throw yaml.error(place, 'events is empty; "*" stands for all');
  return events;
}

/** A blank is what an unset variable leaves in a template, and must not widen a webhook to the whole workspace. */
function readUnit(yaml: TypedYaml, place: Place): string | null {
  if (yaml.isBlank(place))
    throw yaml.error(place, "business_unit is empty; null stands for the whole workspace");
  return yaml.isNull(place) ? null : shortText(yaml, place, "business_unit");
}
