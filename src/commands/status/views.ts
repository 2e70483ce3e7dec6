import { groupBy } from "../../input/grouping.ts";
import { inertLine, inertMarkdown } from "../../terminal/inert.ts";
import { codeSpan } from "../../terminal/markdown.ts";
import { toneOf } from "../../terminal/style.ts";
import type { Column, Screen } from "../../terminal/view.ts";
import { fill, pad, truncate, widthOf } from "../../terminal/width.ts";
import { present, unreadNote } from "../../terminal/words.ts";
import type { Example, Line } from "./lines.ts";

export interface Page {
  /** What it covers. */
  heading: string;
  /** The first is the count of what is open, and its examples are not shown. */
  lines: Line[];
  bySeverity: [severity: string, count: number][];
  /** What the counts leave out. */
  notes: string[];
  /** Only for the person at the terminal. */
  hint?: string;
}

const sentenceOf = ({ count, label }: Line): string => `${count} ${label}`;

/** What is unread, by its cause, and then what was read and needs nothing. */
function closingOf({ lines: [open, ...others], notes }: Page): { warnings: string[]; remarks: string[] } {
  const list = (type: "conjunction" | "disjunction", some: Line[]): string =>
    new Intl.ListFormat("en-GB", { type }).format(some.map(({ subject }) => subject));
  const clear = others.filter(({ count }) => count === 0);
  const unread = [...groupBy([open ?? [], others].flat(), ({ unknown }) => unknown)].map(([why, some]) =>
    unreadNote(open && some.includes(open) ? open.subject : list("conjunction", some), why),
  );
  return {
    warnings: [...unread, ...notes],
    remarks: present([clear.length > 0 && `No ${list("disjunction", clear)}.`]),
  };
}

const shownIn = ({ lines }: Page): Line[] =>
  lines.filter(({ count }, index) => count || (index === 0 && count === 0));

/** Each line has as many examples as let the whole fit `rows`. */
export function screenOf(page: Page, { paint, width }: Screen, rows: number): string {
  const shown = shownIn(page);
  const { warnings, remarks } = closingOf(page);
  const filled = (text: string): string => fill(inertLine(text), width, 0);
  const column = Math.max(0, ...shown.map((line) => widthOf(sentenceOf(line)))) + 2;
  const head = (line: Line): string => {
    const [sentence, command] = [sentenceOf(line), inertLine(line.command ?? "")];
    const gap = column + widthOf(command) > width ? "\n  " : pad(sentence, column).slice(sentence.length);
    return paint("strong", sentence) + (command && gap + paint("accent", command));
  };
  const row = ({ name, severity = "", text, note = "" }: Example, nameWidth: number): string => {
    const [first, second] = [
      name && `${pad(inertLine(name), nameWidth)}  `,
      severity && `${pad(inertLine(severity), 8)}  `,
    ];
    const room = Math.max(16, width - 2 - widthOf(first + second));
    const aside = note && truncate(` (${inertLine(note)})`, room >> 1);
    const title = truncate(inertLine(text), room - widthOf(aside));
    return `  ${first}${paint(toneOf(severity), second)}${title}${paint("muted", aside)}`;
  };
  const severities = page.bySeverity.map(([severity, count]) =>
    paint(toneOf(severity), `${count} ${inertLine(severity)}`),
  );
  const draw = (most: number, gap: string, linesWithExamples = shown.length): string => {
    const blocks = shown.map((line, at) => {
      const examples = line.examples.slice(0, at < linesWithExamples ? most : 0);
      const nameWidth = Math.max(0, ...examples.map(({ name }) => widthOf(inertLine(name))));
      const below = line === page.lines[0] && severities.length > 0 ? [`  ${severities.join(", ")}`] : [];
      return [head(line), ...below, ...examples.map((one) => row(one, nameWidth))].join("\n");
    });
    const closing = [
      ...warnings.map((text) => paint("warn", filled(text))),
      ...present([...remarks, page.hint]).map((text) => paint("muted", filled(text))),
    ];
    return `${present([paint("muted", filled(page.heading)), blocks.join(gap), closing.join("\n")]).join("\n\n")}\n`;
  };
  const drafts = [
    draw(3, "\n\n"),
    draw(2, "\n\n"),
    draw(2, "\n"),
    ...shown.map((_, at) => draw(1, "\n", shown.length - at)),
  ];
  // The shell's next prompt needs a row too.
  return drafts.find((draft) => draft.split("\n").length <= rows) ?? draw(0, "\n");
}

/** Lists and no table, since chats show no tables. */
export function markdownOf(page: Page): string {
  const { warnings, remarks } = closingOf(page);
  const severities = page.bySeverity.map(([severity, count]) => `${count} ${severity}`).join(", ");
  const items = shownIn(page).flatMap((line) => [
    present([`- **${sentenceOf(line)}**`, line.command && codeSpan(line.command)]).join(": "),
    ...present([
      line === page.lines[0] && severities,
      ...line.examples.map(({ name, severity, text, note }) =>
        present([name, severity, truncate(text, 120), note && `(${note})`]).join(" "),
      ),
      line !== page.lines[0] &&
        Number(line.count) > line.examples.length &&
        `and ${Number(line.count) - line.examples.length} more`,
    ]).map((text) => `  - ${inertMarkdown(text)}`),
  ]);
  const blocks = [
    `**${inertMarkdown(page.heading)}**`,
    items.join("\n"),
    ...[...warnings, ...remarks].map(inertMarkdown),
  ];
  return `${present(blocks).join("\n\n")}\n`;
}

export const ROW_COLUMNS: Column<Line>[] = [
  { header: "Part", value: ({ key }) => key },
  { header: "Count", value: ({ count }) => count ?? "unread" },
  { header: "Command", value: ({ command }) => command },
  { header: "Note", value: ({ unknown }) => unknown },
];
