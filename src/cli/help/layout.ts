// Help is plain ASCII, so a character is a column and the Unicode tables need not be loaded.

export type Row = [term: string, text: string];

/** Some lines of a page, laid out for a width. */
export type Block = (width: number) => string[];

const MIN_WIDTH = 24;
const MAX_WIDTH = 100;

export function page(...blocks: Block[]): (width: number) => string {
  return (width) => {
    const parts = blocks.map((block) => block(Math.min(width, MAX_WIDTH)).join("\n"));
    return `${parts.filter(Boolean).join("\n\n")}\n`;
  };
}

export function prose(...paragraphs: string[]): Block {
  return (width) => {
    const line = new RegExp(`\\S.{0,${Math.max(MIN_WIDTH, width) - 1}}(?=\\s|$)|\\S+`, "g");
    return paragraphs.flatMap((text) => text.match(line) ?? []);
  };
}

/** Lines that are never broken, since people copy them. */
export function commands(lines: string[]): Block {
  return () => lines.map((line) => `$ ${line}`);
}

/** An empty section is left out. */
export function section(title: string, body: Block): Block {
  return (width) => {
    const lines = body(width - 2);
    return lines.length > 0 ? [`${title}:`, ...lines.map((line) => `  ${line}`)] : [];
  };
}

/** Sections of two columns, which line up across all of them. A narrow screen gets each text below its term. */
export function tables(sections: [title: string, rows: Row[]][]): Block[] {
  const left = Math.max(0, ...sections.flatMap(([, rows]) => rows.map(([term]) => term.length))) + 2;
  const lines = ([term, text]: Row, width: number): string[] =>
    width - left < MIN_WIDTH
      ? [term, ...prose(text)(width - 4).map((line) => `    ${line}`)]
      : prose(text)(width - left).map((line, index) => (index === 0 ? term : "").padEnd(left) + line);
  return sections.map(([title, rows]) => section(title, (width) => rows.flatMap((row) => lines(row, width))));
}

/** Rows by their heading, in the order that the headings first appear. */
export function byHeading(rows: [heading: string, row: Row][]): [title: string, rows: Row[]][] {
  const titles = new Set(rows.map(([heading]) => heading));
  return [...titles].map((title) => [
    title,
    rows.filter(([heading]) => heading === title).map(([, row]) => row),
  ]);
}
