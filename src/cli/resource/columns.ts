import type { Row } from "../../http/rows.ts";
import { isRecord } from "../../input/json.ts";
import type { Column, Kind } from "../../terminal/view.ts";

/** A narrow table keeps this many columns after the id, and a picker shows as many. */
export const MAIN_COLUMNS = 3;

/** The most telling first. The value is a field, with dots for a nested one, or a function of the record. */
export type ColumnSpec<T = Row> = [header: string, value: string | ((record: T) => unknown), kind?: Kind];

export const ID_COLUMN: ColumnSpec = ["ID", "id", "id"];

export function toColumns<T extends Row>(specs: ColumnSpec<T>[]): Column<T>[] {
  const at = (path: string) => (record: T) =>
    path.split(".").reduce<unknown>((inner, key) => (isRecord(inner) ? inner[key] : undefined), record);
  return specs.map(([header, value, kind], index) => ({
    header,
    kind,
    value: typeof value === "string" ? at(value) : value,
    optional: index > MAIN_COLUMNS,
  }));
}

/** The fields that columns show whole. */
export const fieldsIn = <T>(specs: ColumnSpec<T>[]): string[] =>
  specs.flatMap(([, value]) => (typeof value === "string" ? value : []));
