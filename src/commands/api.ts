import { isUtf8 } from "node:buffer";
import { apiPath } from "../api/address.ts";
import { type ApiRequest, decodeAnswer, isRead } from "../api/client.ts";
import { Pages } from "../api/paging.ts";
import { AnyRecord, Anything, isRecord, parseJson } from "../api/response.ts";
import { type Headers, type HttpResponse, MAX_RESPONSE_BYTES } from "../api/transport.ts";
import { CliError, Exit, fixIfUnknown, usageError } from "../errors.ts";
import { decodeText, jsonProblem } from "../input/text.ts";
import { parseAssignment } from "../input/values.ts";
import { inertJson, inertText } from "../terminal/inert.ts";
import { type ListView, otherFields } from "../terminal/view.ts";
import { defineCommand } from "./command.ts";
import type { Context } from "./context.ts";
import { download, outputFlag } from "./download.ts";
import * as flag from "./flags.ts";
import { warnIfShifted } from "./listing.ts";
import { connect } from "./session.ts";

const INPUT = {
  path: flag.required(
    flag.argument(flag.text("path", "Below /api/v1: domains, /v1/domains and /api/v1/domains are the same")),
  ),
  method: {
    ...flag.choice("method", "GET, or POST if there is a body", [
      "GET",
      "POST",
      "PUT",
      "PATCH",
      "DELETE",
      "HEAD",
    ]),
    short: "-X",
  },
  rawField: flag.repeated("key=text", "A field with a string value; for GET, a query parameter", "-f"),
  field: flag.repeated("key=json", 'A field with a JSON value, such as true, 3 or ["a"]', "-F"),
  input: flag.file("The JSON body; - is stdin"),
  paginate: flag.toggle("Read every page, and print the items as one list"),
  output: outputFlag,
};

export default defineCommand({
  about:
    "Uses the same sign-in, retries and error messages as every other command, and prints the answer as it " +
    "came. Anything but JSON is streamed. A write is never repeated once it may have arrived.",
  input: INPUT,
  examples: [
    "pentestctl api domains -f domain=pay.acme.example -f business_unit=payments",
    "pentestctl api domains --paginate --jq '.[].domain'",
    "pentestctl api vulnerabilities -X GET -f severity=critical",
  ],

  async run(context, input) {
    const { out, globals, settings } = context;
    flag.atMostOne(input, "paginate", "output");
    if (input.output && (globals.jq || (settings.format && !out.isJson))) {
      throw usageError("--output saves the answer as it came, without --jq or --format");
    }
    const payload = await payloadOf(context, input);
    const { api, identity, announce, command } = await connect(context);
    const request = { ...payload, path: apiPath(input.path, identity.baseUrl) };

    if (input.paginate) {
      const pages = new Pages(api, request.path, AnyRecord, { query: request.query });
      const streams = settings.format === "ndjson";
      const items = streams ? [] : await pages.all();
      if (settings.format) await out.list(streams ? pages : items, anyList(items));
      else await out.write(out.json(items));
      return warnIfShifted(context, pages);
    }

    if (!isRead(request)) announce();
    const buffers = (headers: Headers): boolean =>
      !input.output &&
      (!!settings.format || /^(application\/json|text\/html|$)/i.test(String(headers["content-type"] ?? "")));
    const fix = `read the record back before you send it again, as with: ${command("api", input.path)}`;
    const response = await download(context, api, request, { output: input.output, buffers }).catch(
      fixIfUnknown(fix),
    );
    if (response && response.body.length > 0) await print(context, request, response);
    // The answer to a write may hold a secret that is shown only once.
    if (!isRead(request) && out.closed) {
      throw new CliError(
        Exit.failure,
        "output_closed",
        "the change was made, but stdout was closed before its answer",
      );
    }
  },
});

async function payloadOf(
  context: Context,
  input: flag.Parsed<typeof INPUT>,
): Promise<Omit<ApiRequest, "path">> {
  // Values stay JSON text from here on, so that a long number is sent as it was typed.
  const fields = new Map([
    ...input.rawField
      .map((typed) => parseAssignment(typed, "-f"))
      .map(([key, text]) => [key, JSON.stringify(text)] as const),
    ...input.field.map((typed) => parseAssignment(typed, "-F")),
  ]);
  for (const [key, json] of fields) {
    if (parseJson(json) === undefined) {
      throw usageError(`the value of -F ${key} is not JSON; for text, use -f`);
    }
  }
  const method = input.method ?? (!input.paginate && (fields.size > 0 || input.input) ? "POST" : "GET");
  if (input.paginate && method !== "GET") throw usageError("--paginate works only with GET");
  if (input.input && (fields.size > 0 || isRead({ method }))) {
    throw usageError("--input is the whole body of a write; it goes with neither fields nor GET");
  }

  if (isRead({ method })) {
    const text = (json: string): string => (json.startsWith('"') ? JSON.parse(json) : json);
    return { method, query: Object.fromEntries([...fields].map(([key, json]) => [key, text(json)])) };
  }
  if (input.input) return { method, body: await readBody(context, input.input) };
  const members = [...fields].map(([key, json]) => `${JSON.stringify(key)}:${json}`);
  return { method, body: members.length > 0 ? Buffer.from(`{${members.join(",")}}`) : undefined };
}

async function readBody(context: Context, path: string): Promise<Buffer> {
  const bytes = await context.read(path, { what: "the request body", maxBytes: MAX_RESPONSE_BYTES });
  const text = decodeText(bytes);
  if (text.includes("\uFFFD") && !isUtf8(bytes)) {
    throw usageError("the request body is not UTF-8; save it as that");
  }
  if (parseJson(text) === undefined) {
    throw usageError(`the request body in ${path === "-" ? "stdin" : path} is ${jsonProblem(text)}`);
  }
  return Buffer.from(text);
}

async function print(
  { out, settings, globals, system }: Context,
  request: ApiRequest,
  response: HttpResponse,
): Promise<void> {
  const value = decodeAnswer(request, response, Anything);
  if (value === undefined) return void (await out.write(inertText(response.body.toString())));
  if (globals.jq || (!settings.format && system.stdout.isTTY)) return void (await out.write(out.json(value)));
  if (!settings.format || settings.format === "json") {
    return void (await out.write(inertJson(response.body.toString())));
  }
  const items = isRecord(value) ? value.items : value;
  if (Array.isArray(items) && items.every(isRecord)) return out.list(items, anyList(items));
  await out.record(value, {
    title: request.path,
    fields: otherFields(isRecord(value) ? value : { value }, ""),
  });
}

function anyList(items: Record<string, unknown>[]): ListView<Record<string, unknown>> {
  const keys = [...new Set(items.flatMap(Object.keys))];
  return {
    columns: keys.map((key, index) => ({
      header: key,
      value: (item) => item[key],
      kind: /(^|_)(id|url)$/.test(key) ? "id" : "text",
      optional: index > 1,
    })),
  };
}
