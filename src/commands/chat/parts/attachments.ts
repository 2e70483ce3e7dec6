import { basename } from "node:path";
import type { Call } from "../../../cli/resource/request.ts";
import { startsAsKey } from "../../../features/source/first-bytes.ts";
import { isKeyName } from "../../../features/source/names.ts";
import { toJsonText } from "../../../input/json.ts";

const LIMIT = { what: "an attachment", maxBytes: 50 * 2 ** 20 };

/** With files, a request is a form, in which a list is JSON text. */
export async function attachFiles({ context, request, values }: Call): Promise<void> {
  const { files, ...fields } = values;
  if (!Array.isArray(files)) return;
  const form = new FormData();
  for (const [name, value] of Object.entries(fields))
    form.append(name, typeof value === "string" ? value : toJsonText(value));
  for (const path of files.map(String)) {
    const [name, bytes] = [basename(path), await context.read(path, LIMIT)];
    if (isKeyName(name) || startsAsKey(bytes))
      context.say.warn(`${path} looks like a key, and is sent as it is`);
    form.append("files", new Blob([new Uint8Array(bytes)]), name);
  }
  const encoded = new Response(form);
  request.headers = { "content-type": encoded.headers.get("content-type") ?? undefined };
  request.body = Buffer.from(await encoded.arrayBuffer());
}
