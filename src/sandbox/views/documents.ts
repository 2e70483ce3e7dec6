import { buffer } from "node:stream/consumers";
import { html } from "hono/html";
import { ZipFile } from "yazl";

// Minimal zip archives, PDFs and Word documents: just enough for other programs to open them.

export type Files = Iterable<[path: string, content: string | Buffer]>;

export function zipOf(files: Files): Promise<Buffer> {
  const zip = new ZipFile();
  for (const [path, content] of files) zip.addBuffer(Buffer.from(content), path);
  zip.end();
  return buffer(zip.outputStream);
}

const LINES_PER_PAGE = 52;
const WRAPPED = /.{1,90}(?:\s|$)|.{90}/g;

/** The built-in font is used for ASCII alone. */
const pdfText = (line: string): string => line.replace(/[^ -~]/g, "?").replace(/[\\()]/g, "\\$&");

export function pdfOf(paragraphs: string[]): Buffer {
  const lines = paragraphs.flatMap((paragraph) => paragraph.match(WRAPPED) ?? [""]);
  const pages: string[] = [];
  while (lines.length > 0) {
    const shown = lines.splice(0, LINES_PER_PAGE).map((line) => `(${pdfText(line.trimEnd())}) '`);
    pages.push(`BT /F1 10 Tf 14 TL 50 800 Td\n${shown.join("\n")}\nET`);
  }
  const numberOf = (page: number): number => 4 + 2 * page;
  const kids = pages.map((_, page) => `${numberOf(page)} 0 R`).join(" ");
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Kids [${kids}] /Count ${pages.length} /MediaBox [0 0 595 842] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ...pages.flatMap((text, page) => [
      `<< /Type /Page /Parent 2 0 R /Resources << /Font << /F1 3 0 R >> >> /Contents ${numberOf(page) + 1} 0 R >>`,
      `<< /Length ${text.length} >>\nstream\n${text}\nendstream`,
    ]),
  ];

  let body = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>\nstartxref\n${body.length}\n%%EOF\n`;
  return Buffer.from(body + table + trailer);
}

const SCHEMAS = "http://schemas.openxmlformats.org";
export const DOCX_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";

export function docxOf(paragraphs: string[]): Promise<Buffer> {
  const body = paragraphs.map((text) => html`<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`).join("");
  const parts = {
    "[Content_Types].xml": `<Types xmlns="${SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Override PartName="/word/document.xml" ContentType="${DOCX_TYPE}.main+xml"/></Types>`,
    "_rels/.rels": `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">
<Relationship Id="rId1" Type="${SCHEMAS}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>
</Relationships>`,
    "word/document.xml": `<w:document xmlns:w="${SCHEMAS}/wordprocessingml/2006/main"><w:body>${body}</w:body></w:document>`,
  };
  return zipOf(
    Object.entries(parts).map(([path, xml]) => [path, `<?xml version="1.0" encoding="UTF-8"?>\n${xml}`]),
  );
}
