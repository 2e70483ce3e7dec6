// Set operations on arrays. Each keeps the order.

export function union<T>(...lists: (readonly T[])[]): T[] {
  return [...new Set(lists.flat())];
}

export function without<T>(list: readonly T[], removed: readonly T[]): T[] {
  return list.filter((item) => !removed.includes(item));
}

export function shared<T>(list: readonly T[], other: readonly T[]): T[] {
  return list.filter((item) => other.includes(item));
}
