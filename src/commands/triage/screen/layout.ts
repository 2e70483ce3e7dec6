import type { State } from "./state.ts";

/** From this width on, the pane stands beside the list. */
const WIDE = 140;
export const DIVIDER = " │ ";

interface Box {
  width: number;
  rows: number;
}

/**
 * The screen is a heading, a rule, the list and the pane, a line for messages, and the keys. A longer message covers
 * the pane's last lines, so that nothing moves.
 */
export function layoutOf({ screen: { width, height }, isReading, dialog, items }: State): {
  shape: "beside" | "below" | "pane";
  list: Box;
  pane: Box;
} {
  const rows = Math.max(3, height - 4);
  const isBeside = width >= WIDE;
  const list = isBeside
    ? { width: Math.min(110, Math.floor(width / 2)), rows }
    : { width, rows: Math.max(1, Math.min(items.length, Math.floor(rows * 0.35))) };
  if (isReading || (!isBeside && (dialog?.kind === "help" || dialog?.kind === "ticket")))
    return { shape: "pane", list, pane: { width, rows } };
  if (isBeside) return { shape: "beside", list, pane: { width: width - list.width - DIVIDER.length, rows } };
  return { shape: "below", list, pane: { width, rows: rows - list.rows - 1 } };
}
