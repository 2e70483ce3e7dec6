import { basename } from "node:path";
import { Readable } from "node:stream";
import type { Context } from "../../cli/context.ts";
import type { Call } from "../../cli/resource/request.ts";
import { startsAsKey, startsAsZip } from "../../domain/source/first-bytes.ts";
import { isKeyName } from "../../domain/source/names.ts";
import { usageError } from "../../errors.ts";
import { toJsonText } from "../../input/json.ts";

/** For all the files together, since the request is held in memory. */
const MAX_MIB = 50;

/** With files, a request is a form, in which a list is JSON text. */
export async function attachFiles({ context, request, values }: Call): Promise<void> {
  const { files, ...fields } = values;
  if (!Array.isArray(files)) return;
  const form = new FormData();
  for (const [name, value] of Object.entries(fields))
    form.append(name, typeof value === "string" ? value : toJsonText(value));
  const limit = {
    what: "the attachment",
    maxBytes: MAX_MIB * 2 ** 20,
    named: `${MAX_MIB} MiB for all files`,
  };
  for (const path of files.map(String)) {
    const [name, bytes] = [basename(path), await context.read(path, limit)];
    limit.maxBytes -= bytes.length;
    const isZip = path !== "-" && startsAsZip(bytes);
    if (startsAsKey(bytes) || (isZip && (await archiveHoldsKey(path, context)))) {
      throw usageError(
        `${path} holds a private key${isZip ? " or a file of secrets" : ""}, so it is not uploaded`,
        "leave it out",
      );
    }
    if (isKeyName(name)) {
      const fix = "leave it out, or if it holds no secret, attach a copy under another name";
      throw usageError(`${path} is named like a file of secrets, so it is not uploaded`, fix);
    }
    form.append("files", new Blob([bytes]), name);
  }
  const encoded = new Response(form);
  request.headers = { "content-type": encoded.headers.get("content-type") ?? undefined };
  request.body = Buffer.concat(await Readable.from(encoded.body ?? []).toArray());
}

async function archiveHoldsKey(path: string, context: Context): Promise<boolean> {
  const [{ Archive }, { inspectZip }] = await Promise.all([
    import("../../domain/source/archive.ts"),
    import("../../domain/source/given-zip.ts"),
  ]);
  const archive = await Archive.create();
  context.onClose(() => archive.close());
  return (await inspectZip(path, archive, { credentials: [], masksSecrets: false })).keys.length > 0;
}
