import { type Files, zipOf } from "../views/documents.ts";
import type { Call } from "./call.ts";

export interface Attachment {
  name: string;
  type: string;
  content: string | Buffer;
}

/** One grey pixel. */
export const SCREENSHOT: Attachment = {
  name: "screenshot.png",
  type: "image/png",
  content: Buffer.from(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==",
    "base64",
  ),
};

const headersOf = (name: string, type: string) => ({
  "Content-Type": type,
  "Content-Disposition": `attachment; filename="${name.replace(/[^\w.-]/g, "_")}"`,
});

/** Answers with all of a file, whatever range is asked for. */
export function attachWhole(name: string, type: string, content: string | Buffer | ReadableStream): Response {
  return new Response(content, { headers: headersOf(name, type) });
}

export async function attachZip(name: string, files: Files): Promise<Response> {
  return attachWhole(name, "application/zip", await zipOf(files));
}

/** Answers with a file, or with the one range of it that is asked for. */
export function attach(call: Call, { name, type, content }: Attachment): Response {
  const bytes = Buffer.from(content);
  const headers = { ...headersOf(name, type), "Accept-Ranges": "bytes" };
  const [, from, to] = call.req.header("range")?.match(/^bytes=(\d*)-(\d*)$/) ?? [];
  if (!from && !to) return call.body(bytes, 200, headers);

  const start = from ? Number(from) : Math.max(0, bytes.length - Number(to));
  const end = Math.min(from && to ? Number(to) : Infinity, bytes.length - 1);
  if (start > end) return call.body(null, 416, { "Content-Range": `bytes */${bytes.length}` });
  const range = `bytes ${start}-${end}/${bytes.length}`;
  return call.body(bytes.subarray(start, end + 1), 206, { ...headers, "Content-Range": range });
}
