import { STATUS_CODES } from "node:http";
import type { Context } from "../../cli/context.ts";
import { Exit, outputClosed, toCliError } from "../../errors.ts";
import { type ApiRequest, decodeAnswer } from "../../http/client.ts";
import { Anything } from "../../http/response.ts";
import type { Headers, HttpResponse } from "../../http/transport.ts";
import { isRecord } from "../../input/json.ts";
import { reasonWithoutSecret, rescueAnswer } from "../../secrets/recovery.ts";
import { inertJson, inertLine, inertText } from "../../terminal/inert.ts";
import type { Output } from "../../terminal/output.ts";
import { kindOf, type ListView, otherFields } from "../../terminal/view.ts";

const MAX_RESCUED_BYTES = 1024 * 1024;

/** The status and the headers of the last try, which `--include` prints once. */
export class Head {
  #text = "";

  constructor(private readonly out: Output) {}

  see = (status: number, headers: Headers): void => {
    const lines = Object.entries(headers).flatMap(([name, values]) =>
      [values].flat().map((value) => `${name}: ${value}`),
    );
    this.#text = `${[`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ""}`, ...lines].map(inertLine).join("\n")}\n\n`;
  };

  print = async (): Promise<void> => {
    const text = this.#text;
    this.#text = "";
    if (text) await this.out.write(text);
  };
}

export async function print(
  { out, settings, globals, system }: Context,
  request: ApiRequest,
  response: HttpResponse,
): Promise<void> {
  const value = decodeAnswer(request, response, Anything);
  if (value === undefined) return void (await out.write(inertText(response.body.toString())));
  if (globals.jq || (!out.isFormatChosen && system.stdout.isTTY))
    return void (await out.write(await out.json(value)));
  if (!out.isFormatChosen || settings.format === "json") {
    return void (await out.write(inertJson(response.body.toString())));
  }
  const items = isRecord(value) ? value.items : value;
  if (Array.isArray(items) && items.every(isRecord)) return out.list(items, anyList(items));
  await out.record(value, {
    title: request.path,
    fields: otherFields(isRecord(value) ? value : { value }, ""),
  });
}

export function anyList(items: Record<string, unknown>[]): ListView<Record<string, unknown>> {
  const keys = [...new Set(items.flatMap(Object.keys))];
  return {
    columns: keys.map((key, index) => ({
      header: key,
      value: (item) => item[key],
      kind: kindOf(key),
      optional: index > 1,
    })),
  };
}

/** The answer to a write may hold a secret that is shown only once, so one that cannot be shown is saved. */
export async function keepingAnswer(
  { out, settings }: Context,
  show: (onChunk: (chunk: Buffer) => void) => Promise<void>,
): Promise<void> {
  let answer = Buffer.alloc(0);
  try {
    await show((chunk) => {
      if (answer.length < MAX_RESCUED_BYTES) answer = Buffer.concat([answer, chunk]);
    });
    if (out.closed) throw outputClosed("stdout was closed before its answer");
  } catch (thrown) {
    const cause = toCliError(thrown);
    const isMade = /^(output_closed|output_failed|jq_failed)$/.test(cause.code);
    const mayHoldSecret = /"\w*(secret|token|key|password|command)"\s*:/i.test(answer.toString());
    if (cause.code === "jq_failed" && !mayHoldSecret) await out.write(inertJson(answer.toString()));
    const why = mayHoldSecret ? reasonWithoutSecret(cause) : cause.message;
    const error = isMade
      ? cause.with({ exit: Exit.failure, message: `the change was made, but ${why}` })
      : cause;
    throw mayHoldSecret ? await rescueAnswer(error, answer, settings.configFolder) : error;
  }
}
