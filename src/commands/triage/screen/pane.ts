import { stripVTControlCharacters } from "node:util";
import { wrapAnsi } from "fast-wrap-ansi";
import { CliError } from "../../../errors.ts";
import { renderDetail, renderFields } from "../../../terminal/detail.ts";
import type { Detail, Field, Screen } from "../../../terminal/view.ts";
import { widthOf } from "../../../terminal/width.ts";
import { present } from "../../../terminal/words.ts";
import { currentOf, decisionOf, describeDecision, type Item, type State, ticketOf } from "./state.ts";

// The pane: the chosen vulnerability in full, the preview of its ticket, or the help.

/** Prose is hard to read across a wider pane. */
const MAX_WIDTH = 120;

const HELP: Detail = {
  title: "Keys",
  fields: [
    ["j k, arrows", "Move; PgUp, PgDn, g and G go further"],
    ["Enter, Esc", "Read in full, go back. There, ← and → go to the one before or after"],
    ["/", "Filter by words, such as: critical new /api"],
    ["Space", "Select several, for the keys below. Esc clears that"],
    ["d", "Dismiss with a reason, as an accepted risk or as not affected"],
    ["s", "Snooze until a date"],
    ["f", "Mark as fixed"],
    ["u", "Undo the last change of status, and then the one before"],
    ["t", "Preview its ticket, and file it after asking"],
    ["r", "Retest after asking, which may spend credits"],
    ["o, e", "Open it in the browser; open its file in the editor"],
    ["q", "Quit, and list what was changed"],
  ],
  sections: [
    [
      "Marks",
      "new: first seen lately. returned: back after a fix. overdue: open for longer than the sla setting allows. to-confirm: like a dismissed one, but with another title. stands: a retest found it again.",
    ],
  ],
};

/** Lines that fit. A word that does not, such as a payload, is broken, so that all of it can be read. */
export function fitted(text: string, width: number): string[] {
  return text
    .replaceAll("\t", "    ")
    .split("\n")
    .flatMap((line) =>
      widthOf(stripVTControlCharacters(line)) <= width
        ? line
        : wrapAnsi(line, width, { hard: true, wordWrap: false, trim: false }).split("\n"),
    );
}

const laidOut = new WeakMap<object, { width: number; lines: string[] }>();

/** A long text is laid out once, and not at each key. */
function linesOf(source: object, screen: Screen, render: () => string): string[] {
  if (laidOut.get(source)?.width !== screen.width)
    laidOut.set(source, { width: screen.width, lines: fitted(render().trimEnd(), screen.width) });
  return laidOut.get(source)?.lines ?? [];
}

export function paneOf(state: State, width: number): string[] {
  const { dialog, details } = state;
  const screen = { ...state.screen, width: Math.min(width, MAX_WIDTH) };
  if (dialog?.kind === "help") return fitted(renderDetail(HELP, screen).trimEnd(), screen.width);
  if (dialog?.kind === "ticket")
    return linesOf(dialog.plan, screen, () =>
      dialog.plan.cards.map((card) => renderDetail(card, screen)).join("\n"),
    );
  const item = currentOf(state);
  if (!item) return [];

  const detail = details.get(item);
  const head = fitted(
    renderDetail({ title: `${item.name} ${item.title}`, fields: factsOf(state, item) }, screen).trimEnd(),
    screen.width,
  );
  if (!detail) return [...head, "", screen.paint("muted", "Reading…")];
  if (detail instanceof CliError)
    return [
      ...head,
      "",
      ...fitted(renderFields([["Unread", detail.message]], screen, "  ").join("\n"), screen.width),
    ];
  // What it is about comes first, and the fields of its record last.
  const render = (): string =>
    `${renderDetail({ title: "", fields: [], sections: detail.sections }, screen).slice(1)}\n${renderDetail({ title: "Record", fields: detail.fields }, screen)}`;
  return [...head, ...linesOf(detail, screen, render)];
}

function factsOf(state: State, item: Item): Field[] {
  const { retest, verdict, failures = {} } = state.marks.get(item) ?? {};
  const decision = decisionOf(state, item);
  return [
    ["Where", present([item.target, item.where]).join(" ")],
    ["State", decision ? present([describeDecision(decision), decision.note]).join(": ") : item.standing],
    ["Ticket", ticketOf(state, item)],
    ["Retest", present([retest, verdict?.word, verdict?.why?.slice(0, 500).replace(/\s+/g, " ")]).join(": ")],
    ...Object.entries(failures).flatMap(([action, error]): Field[] =>
      error
        ? [
            [`Last ${action}`, error.message],
            ["Fix", error.details.fix],
          ]
        : [],
    ),
  ];
}
