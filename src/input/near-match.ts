function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + Number(a[i] !== b[j])));
    }
    row = next;
  }
  return row.at(-1) ?? 0;
}

/** Ends a message about a name that does not exist. */
export function didYouMean(typed: string, choices: readonly string[]): string {
  const guess = nearest(typed, choices);
  return guess ? `; did you mean ${guess}?` : "";
}

/** The share of letters that a slip of the fingers changes. A hint allows more, but `legal` is no slip for `retail`. */
export const A_SLIP = 0.34;

/** The choice that a mistyped word most likely meant, if one is close: at most this `share` of its letters differ. */
export function nearest(typed: string, choices: readonly string[], share = 1 / 2): string | undefined {
  const word = typed.toLowerCase().slice(0, 80);
  const [best] = choices
    .map((choice) => ({ choice, distance: editDistance(word, choice.toLowerCase()) }))
    .sort((a, b) => a.distance - b.distance);
  return best && best.distance <= Math.max(word.length, best.choice.length) * share ? best.choice : undefined;
}
