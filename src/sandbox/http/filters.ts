// Filters for a list's query parameters. A parameter that is left out matches every row.

export function contains(text: string, search: string | undefined): boolean {
  return search === undefined || text.toLowerCase().includes(search.toLowerCase());
}

/** Whether a row has each of the values that were asked for. */
export function hasAll<T extends object>(row: T, wanted: { [K in keyof T]?: unknown }): boolean {
  return Object.entries(wanted).every(([key, value]) => value === undefined || row[key as keyof T] === value);
}

export function isWithin(time: string, from: string | undefined, to: string | undefined): boolean {
  return !(from && Date.parse(time) < Date.parse(from)) && !(to && Date.parse(time) > Date.parse(to));
}
