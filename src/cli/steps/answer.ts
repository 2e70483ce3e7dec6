import { isRecord } from "../../input/json.ts";
import { inertLine } from "../../terminal/inert.ts";
import { markdownList } from "../../terminal/markdown.ts";
import { outlineOfAnswer, viewOfRows } from "../../terminal/outline.ts";
import { type Column, type Field, otherFields } from "../../terminal/view.ts";
import type { Context } from "../context.ts";

/** What a view knows of an answer. */
export interface AnswerView {
  title: string;
  fields?: Field[];
  /** The fields of the answer that the view shows already, or that only JSON does. */
  known?: string[];
  /** How a person sees a list within the answer, by its field. */
  lists?: Record<string, Column<Record<string, unknown>>[]>;
}

/** Prints an answer: first what the view knows, and then all else that came. */
export async function showAnswer(context: Context, answer: unknown, view: AnswerView): Promise<void> {
  const { out, say, settings } = context;
  const { fields = [], known = [] } = view;
  const rest = isRecord(answer) ? omit(answer, known) : answer;
  if (settings.columns || (out.isFormatChosen && !out.isForPeople)) {
    const lateFields = otherFields(isRecord(rest) ? rest : { answer: rest }, "");
    return out.record(answer ?? {}, { ...view, fields, lateFields });
  }
  const text = await renderAnswer(context, rest, view);
  if (text) await out.write(text);
  else say.note(`${view.title}: the platform's answer is empty.`);
}

/** For a person. It is empty if the answer is. */
export async function renderAnswer(
  { out }: Context,
  answer: unknown,
  { title, fields = [], lists = {} }: AnswerView,
  screen = out.options.screen(),
): Promise<string> {
  const more = outlineOfAnswer(answer ?? {});
  const detail = { title, fields: [...fields, ...more.fields], sections: more.sections };
  if (detail.fields.length + detail.sections.length + more.lists.length === 0) return "";
  const isMarkdown = out.listFormat === "markdown";
  const { renderDetail } = await import("../../terminal/detail.ts");
  const parts = [isMarkdown ? await out.render(answer, [detail]) : renderDetail(detail, screen)];
  for (const { key, heading, rows } of more.lists) {
    const columns = Object.hasOwn(lists, key) && lists[key];
    const view = columns ? { columns } : viewOfRows(rows);
    parts.push(
      isMarkdown
        ? markdownList(rows, { title: heading, columns: view.forPeople ?? view.columns })
        : `\n${screen.paint("strong", inertLine(heading))}\n${await out.table(rows, view, screen)}`,
    );
  }
  return parts.join("");
}

export function omit(record: Record<string, unknown>, keys: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));
}
