import type { ListOperation } from "../../api/operations.ts";
import { CliError, Exit } from "../../errors.ts";
import { openList } from "../../http/lists.ts";
import { COUNTED } from "../../http/paging-styles.ts";
import { Anything, failureIn } from "../../http/response.ts";
import type { Row } from "../../http/rows.ts";
import { asRecord, isRecord } from "../../input/json.ts";
import { withoutLogins } from "../../terminal/masking.ts";
import { viewOfRows } from "../../terminal/outline.ts";
import type { Command } from "../command.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";
import { type AnswerView, renderAnswer, showAnswer } from "../steps/answer.ts";
import { LIST_FLAGS, limitOf, showPages } from "../steps/listing.ts";
import { type ColumnSpec, toColumns } from "./columns.ts";
import { type Call, declared, prepare, type RequestSpec } from "./request.ts";

export const SHOWS_LOGINS = { notReadOnly: "prints what may hold the target's passwords" };

export const fullFlag = flag.toggle(
  "Also show the fields that are hidden because they may hold the target's passwords",
  SHOWS_LOGINS,
);

export interface ShowSpec extends RequestSpec {
  title: string | ((call: Call) => string);
  /** The field that the answer may be wrapped in. */
  envelope?: string;
  /** The part of the answer that is shown. */
  pick?(answer: unknown): unknown;
  lists?: AnswerView["lists"];
  /** The answer may hold the target's logins, which are masked unless `--full` is given. */
  masks?: boolean;
}

/** A command that shows one answer. */
export function showing(spec: ShowSpec): Command {
  return {
    ...declared(spec, spec.masks ? { full: fullFlag } : {}),
    effect: "read",
    async run(context, { full = true }) {
      const call = await prepare(context, spec);
      const { pick = (all: unknown): unknown => all } = spec;
      const whole = pick(await readAnswer(call, spec.envelope));
      const answer = full ? whole : withoutLogins(whole);
      const title = typeof spec.title === "string" ? spec.title : spec.title(call);
      await showAnswer(context, answer, { title, lists: spec.lists });
    },
  };
}

/** Any 2xx will do, unless it says that it is no success, or all it holds is an error. */
export async function readAnswer({ api, request }: Call, envelope?: string): Promise<unknown> {
  const answer = await api.json(request, Anything);
  const isBareError =
    isRecord(answer) && Object.keys(answer).every((key) => /^(error|detail|code)$/.test(key));
  const failure = (isBareError || asRecord(answer).success === false) && failureIn(answer);
  if (failure) throw new CliError(Exit.failure, "bad_response", `the answer is an error: ${failure}`);
  return envelope && isRecord(answer) && Object.keys(answer).join() === envelope ? answer[envelope] : answer;
}

export interface ListSpec extends RequestSpec {
  operation: ListOperation;
  /** Said when there are none. */
  empty: string;
  /** Without them, every field of the rows is shown. */
  columns?: ColumnSpec[] | ((call: Call) => ColumnSpec[] | undefined);
  /** It may refuse an empty list, which does not always mean that there are none. */
  ifEmpty?(call: Call, beside: Row): void;
  /** Changes a row before it is shown, in JSON too. `beside` is the rest of the answer. */
  complete?(row: Row, call: Call, beside: Row): Row;
}

/** A command that shows a list, in whatever way its route pages. */
export function listing(spec: ListSpec): Command<typeof LIST_FLAGS> {
  const { empty, complete } = spec;
  return {
    ...(declared(spec, LIST_FLAGS) as Command<typeof LIST_FLAGS>),
    effect: "read",
    async run(context) {
      const call = await prepare(context, spec);
      const { request } = call;
      const list = openList(call.api, request, { query: request.query, limit: limitOf(context) });
      const columns = typeof spec.columns === "function" ? spec.columns(call) : spec.columns;
      const view = columns
        ? { columns: toColumns(columns), empty }
        : (rows: Row[]) => ({ ...viewOfRows(rows), empty });
      await showPages(context, list, view, {
        isViewOfRows: !columns,
        ifEmpty: async () => spec.ifEmpty?.(call, list.beside ?? {}),
        complete: complete && ((row) => complete(row, call, list.beside ?? {})),
      });
      if (!request.listKey && request.paging !== COUNTED) await sayBeside(context, list.beside);
    },
  };
}

/** Stdout has only the rows, and an answer of unknown shape may hold more than those. */
async function sayBeside(context: Context, beside: Row = {}): Promise<void> {
  const { say, system, out } = context;
  if (out.closed) return;
  const text = await renderAnswer(
    context,
    beside,
    { title: "Beside the list" },
    context.screenOf(system.stderr),
  );
  if (text) say.rendered(`\n${text}`);
}
