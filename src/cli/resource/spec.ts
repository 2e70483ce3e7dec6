import type { PlainRecord } from "../../api/records.ts";
import type { Scope } from "../../auth/scopes.ts";
import { type Column, type Detail, type Field, type Kind, otherFields, textOf } from "../../terminal/view.ts";
import type { Catalog } from "../catalog.ts";

/** A narrow table keeps this many columns after the id, and a picker shows as many. */
export const MAIN_COLUMNS = 3;

/** A kind of record whose list comes whole, with each record at `path/{nounId}`. */
export interface ResourceSpec extends Pick<Catalog<PlainRecord>, "noun" | "isName" | "isCurrent" | "link"> {
  /** Also the group's word, with dashes for blanks. By default the noun and an s. */
  plural?: string;
  path: `/${string}`;
  /** The field of the answer that holds the list, unless that is a bare array. By default the end of the path. */
  listKey?: string;
  scopes: { read: Scope; write: Scope };
  /** The field that can stand for the id. */
  name: string;
  /** A name or id in the sandbox, for the examples. */
  example: string;
  /** What follows the id, the most telling first. Each is a field, or a function of the record. */
  columns: [header: string, value: string | ((record: PlainRecord) => unknown), kind?: Kind][];
  /** Fields that we work out, such as `state`. Columns can name them, and JSON has them. */
  derive?(record: Partial<PlainRecord>, now: number): object;
  /** Fields that only JSON shows. */
  hidden?: string[];
  /** One record for a person. Without this, it shows the columns and then every other field. */
  detail?(record: PlainRecord): Detail;
}

export function columnsOf({ columns }: ResourceSpec): Column<PlainRecord>[] {
  const own = columns.map(
    ([header, value, kind], index): Column<PlainRecord> => ({
      header,
      kind,
      value: typeof value === "string" ? (record) => record[value] : value,
      optional: index >= MAIN_COLUMNS,
    }),
  );
  return [{ header: "ID", value: ({ id }) => id, kind: "id" }, ...own];
}

export function detailOf(spec: ResourceSpec, record: PlainRecord): Detail {
  const { columns, hidden = [], name, detail } = spec;
  if (detail) return detail(record);
  const shown = columns.flatMap(([, value]) => (typeof value === "string" ? value : []));
  return {
    title: textOf(record[name]) || record.id,
    fields: columnsOf(spec).map(({ header, value, kind }): Field => [header, value(record), kind]),
    lateFields: otherFields(record, ["id", ...shown, ...hidden].join(" ")),
  };
}
