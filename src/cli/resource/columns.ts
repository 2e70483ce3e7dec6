import type { Row } from "../../http/rows.ts";
import { isRecord } from "../../input/json.ts";
import type { Column, Kind } from "../../terminal/view.ts";

/** A narrow table keeps this many columns after the id, and a picker shows as many. */
export const MAIN_COLUMNS = 3;

/** The most telling first. The value is a field, with dots for a nested one, or a function of the record. */
export type ColumnSpec = [header: string, value: string | ((record: Row) => unknown), kind?: Kind];

export const ID_COLUMN: ColumnSpec = ["ID", "id", "id"];

export function toColumns(specs: ColumnSpec[]): Column<Row>[] {
  const at = (path: string) => (record: Row) =>
    path.split(".").reduce<unknown>((inner, key) => (isRecord(inner) ? inner[key] : undefined), record);
  return specs.map(([header, value, kind], index) => ({
    header,
    kind,
    value: typeof value === "string" ? at(value) : value,
    optional: index > MAIN_COLUMNS,
  }));
}

/** The fields that columns show whole. */
export const fieldsIn = (specs: ColumnSpec[]): string[] =>
  specs.flatMap(([, value]) => (typeof value === "string" ? value : []));
