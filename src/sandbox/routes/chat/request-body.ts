import * as v from "valibot";
import { type Call, refuse } from "../../http/call.ts";
import { bodyOf, valid } from "../../http/requests.ts";

/** A name without a path, so that the file cannot leave the folder where the chat's zip is unpacked. */
const FileName = v.pipe(v.string(), v.regex(/^(?!\.\.?$)[^/\\:]+$/, "a file needs a plain name"));

/** In a form, any field but the message may be JSON. A list may also come as a repeated field. */
function fieldOf(form: FormData, name: string): unknown {
  if (name === "message") return form.get(name);
  const values = form.getAll(name).map((value): unknown => {
    try {
      return JSON.parse(String(value));
    } catch {
      return value;
    }
  });
  return name === "repos" || name === "domain_ids" ? values.flat() : values[0];
}

/** A chat takes JSON, or a multipart form when there are files. */
export async function chatInputOf<S extends v.GenericSchema>(
  call: Call,
  schema: S,
): Promise<{ body: v.InferOutput<S>; files: Map<string, Buffer> }> {
  const files = new Map<string, Buffer>();
  if (!call.req.header("content-type")?.startsWith("multipart/form-data")) {
    return { body: await bodyOf(call, schema), files };
  }
  const form = await call.req.formData().catch(() => refuse(400, "The request body is not a multipart form"));
  for (const file of form.getAll("files")) {
    if (typeof file === "string") refuse(422, "files: must be files");
    files.set(valid(FileName, file.name), Buffer.from(await file.arrayBuffer()));
  }
  const fields = [...form.keys()].map((name) => [name, fieldOf(form, name)]);
  return { body: valid(schema, Object.fromEntries(fields)), files };
}
