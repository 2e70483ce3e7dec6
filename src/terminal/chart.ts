import { inertLine } from "./inert.ts";
import { toneOf } from "./style.ts";
import type { Screen } from "./view.ts";
import { pad, truncate, widthOf } from "./width.ts";

export interface Bar {
  label: string;
  value: number;
  /** The value by severity, worst first. */
  parts: [severity: string, value: number][];
  /** Stands for the value, where a bare number would not do. */
  text?: string;
  /** In a series over time: what has changed since the bar before. */
  changes?: [label: string, count: number][];
}

export interface Chart {
  title: string;
  bars: Bar[];
}

/** Shades tell the severities apart where there is no colour. */
const SHADES = new Map([
  ["high", "▓"],
  ["medium", "▒"],
  ["low", "░"],
]);
const WIDEST = { bar: 44, label: 28 };

export function textOfBar({ text, value, changes = [] }: Bar): string {
  const told = changes.flatMap(([label, count]) => (count > 0 ? `${count} ${label}` : []));
  return text ?? (told.length > 0 ? `${value} (${told.join(", ")})` : String(value));
}

/** The value that fills the width of a chart. */
export const scaleOf = (bars: Bar[]): number => Math.max(...bars.map(({ value }) => value)) || 1;

/** All charts share their columns, so that the bars start in one line. */
export function renderCharts(charts: Chart[], { paint, width }: Screen): string {
  const all = charts.flatMap(({ bars }) => bars);
  const widest = (textIn: (bar: Bar) => string): number =>
    Math.max(0, ...all.map((bar) => widthOf(inertLine(textIn(bar)))));
  const labelWidth = Math.min(
    widest(({ label }) => label),
    WIDEST.label,
    Math.floor(width / 3),
  );
  const room = Math.max(4, Math.min(WIDEST.bar, width - labelWidth - widest(textOfBar) - 5));
  const blocks = charts.map(({ title, bars }) => {
    const most = scaleOf(bars);
    const lines = bars.map((bar) => {
      let [sum, drawn] = [0, 0];
      const cells = bar.parts.map(([severity, value]) => {
        sum += value;
        // The first part that is there at all gets a cell: it may be the one critical finding among hundreds.
        const count = Math.max(Math.round((sum / most) * room), Number(sum > 0), drawn) - drawn;
        drawn += count;
        return count > 0 ? paint(toneOf(severity), (SHADES.get(severity) ?? "█").repeat(count)) : "";
      });
      const label = pad(truncate(inertLine(bar.label), labelWidth), labelWidth);
      return `  ${label}  ${[cells.join(""), textOfBar(bar)].filter(Boolean).join(" ")}\n`;
    });
    return `${paint("strong", inertLine(title))}\n${lines.join("")}`;
  });
  return blocks.join("\n");
}
