import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect, requireWorkspace } from "../../cli/session.ts";
import { download, outputFlag } from "../../cli/steps/download.ts";
import { readJsonText } from "../../cli/steps/json-input.ts";
import { warnIfCapped } from "../../cli/steps/listing.ts";
import { fixIfUnknown, usageError } from "../../errors.ts";
import type { ApiRequest } from "../../http/client.ts";
import { type Headers, isRead } from "../../http/transport.ts";
import { apiPath } from "../../input/api-path.ts";
import { fieldsAsBody, fieldsAsQuery, parseFields } from "../../input/fields.ts";
import { collect } from "../../terminal/view.ts";
import { requireHarmless, scopesNeededBy } from "./guards.ts";
import { parseHeaders, withoutOwn } from "./headers.ts";
import { everyPage } from "./paging.ts";
import { completePath } from "./paths.ts";
import { anyList, Head, keepingAnswer, print } from "./printing.ts";

const METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"];

const INPUT = {
  path: flag.required(
    flag.argument(
      flag.text("path", "The route below /api/v1; domains, /v1/domains and /api/v1/domains are the same", {
        completes: completePath,
      }),
    ),
  ),
  method: flag.choice("method", "The HTTP method; GET by default, or POST if there is a body", METHODS, {
    short: "-X",
  }),
  rawField: flag.repeated("key=text", "A string field, or for GET a query parameter; key[] makes an array", {
    short: "-f",
  }),
  field: flag.repeated("key=json", 'A field with a JSON value, such as true, 3 or ["a"]', { short: "-F" }),
  input: flag.file("The file that holds the JSON request body; - is stdin"),
  header: flag.several(
    "'name: value'",
    "A header to add, such as Idempotency-Key; repeat for more",
    parseHeaders,
    { short: "-H" },
  ),
  include: flag.toggle("Print the HTTP status and the response headers before the body", {
    short: "-i",
    conflicts: ["paginate"],
  }),
  paginate: flag.toggle("Read every page, and print the items as one list", {
    alias: "all",
    conflicts: ["output"],
  }),
  output: outputFlag,
};

export default defineCommand({
  summary: "Call any route of the API",
  about:
    "Uses the same sign-in, retries and error messages as every other command, and prints the answer as it " +
    "came. Anything but JSON is streamed. A write is never repeated once it may have arrived. `api routes` lists the routes.",
  effect: "write",
  anyRoute: true,
  subcommands: { routes: () => import("./routes.ts") },
  input: INPUT,
  examples: [
    "pentestctl api domains -f domain=pay.acme.example -f asset_type=api",
    "pentestctl api domains --paginate --jq '.[].domain'",
    "pentestctl api vulnerabilities -X GET -f severity=critical",
  ],

  async run(context, input) {
    const { out, globals, settings } = context;
    if (input.output && (globals.jq || (out.isFormatChosen && !out.isJson))) {
      throw usageError("--output saves the answer as it came, without --jq, --format or --columns");
    }
    const payload = await payloadOf(context, input);
    const session = await connect(context);
    const { api, identity, announce, command } = session;
    const head = input.include ? new Head(out) : undefined;
    const headers = withoutOwn(input.header, identity);
    const request = { ...payload, headers, onHead: head?.see, path: apiPath(input.path, identity.baseUrl) };
    await requireHarmless(context, request);

    if (input.paginate) {
      const pages = everyPage(api, request);
      const streams = settings.format === "ndjson";
      const items = streams ? [] : await collect(pages);
      if (out.isFormatChosen) await out.list(streams ? pages : items, anyList(items));
      else await out.write(await out.json(items));
      const others = Object.keys(pages.beside ?? {});
      if (others.length > 0)
        context.say.note(`Only the rows were printed; the answer also has ${others.join(", ")}.`, "muted");
      return warnIfCapped(context, pages);
    }

    const buffers = (answered: Headers): boolean =>
      !input.output &&
      (out.isFormatChosen ||
        /^(application\/json|text\/html|$)/i.test(String(answered["content-type"] ?? "")));
    const show = async (onChunk?: (chunk: Buffer) => void): Promise<void> => {
      const options = { output: input.output, buffers, onChunk, beforeBody: head?.print };
      const response = await download(context, api, request, options).finally(head?.print);
      if (response && response.body.length > 0) await print(context, request, response);
    };
    if (isRead(request)) return show();
    await requireWorkspace(context, session);
    await session.requireAsked(scopesNeededBy(request));
    announce();
    const fix = `read the record back before you send it again, as with: ${command("api", input.path)}`;
    await keepingAnswer(context, show).catch(fixIfUnknown(fix));
  },
});

async function payloadOf(
  context: Context,
  input: flag.Parsed<typeof INPUT>,
): Promise<Omit<ApiRequest, "path">> {
  const fields = parseFields(input.rawField, input.field);
  const method = input.method ?? (!input.paginate && (fields.size > 0 || input.input) ? "POST" : "GET");
  if (input.paginate && method !== "GET") throw usageError("--paginate works only with GET");
  if (input.input && (fields.size > 0 || isRead({ method }))) {
    throw usageError("--input is the whole body of a write; it goes with neither fields nor GET");
  }

  if (isRead({ method })) return { method, query: fieldsAsQuery(fields) };
  if (input.input)
    return { method, body: Buffer.from(await readJsonText(context, input.input, "the request body")) };
  return { method, body: fields.size > 0 ? Buffer.from(fieldsAsBody(fields)) : undefined };
}
