import { buffer } from "node:stream/consumers";

export function attachment(name: string, type: string, body: string | Buffer | ReadableStream): Response {
  const disposition = `attachment; filename="${name.replace(/[^\w.-]/g, "_")}"`;
  return new Response(body, { headers: { "Content-Type": type, "Content-Disposition": disposition } });
}

export async function zipAttachment(
  name: string,
  files: Iterable<[path: string, content: string | Buffer]>,
): Promise<Response> {
  const zip = new (await import("yazl")).ZipFile();
  for (const [path, content] of files) zip.addBuffer(Buffer.from(content), path);
  zip.end();
  return attachment(name, "application/zip", await buffer(zip.outputStream));
}
