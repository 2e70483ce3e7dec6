// Release 0.2.0 named an upload after its folder on disk, as in `shop.zip`. That name is the target of the findings
// in it, and is hashed into the baseline files of that release. Today the name holds the repository instead.

/** The names, without `.zip`, that 0.2.0 may have given an upload. `localNames` are the folder's names on this machine. */
export function formerUploadNames(origin: { name: string; folder?: string }, localNames: string[]): string[] {
  const sanitize = (name: string): string =>
    name
      .replace(/\.zip$/i, "")
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .replace(/[^\w.-]+/g, "-")
      .slice(0, 100)
      .replace(/^[.-]+|[.-]+$/g, "") || "source";
  const folder = (origin.folder || origin.name).replace(/.*\//, "");
  return [...new Set([folder, ...localNames].map(sanitize))];
}

/** The fields of an `Occurrence` that are used here. */
interface Located {
  finding: Record<string, unknown>;
  upload?: { origin?: object; formerPlaces: string[] };
  scan: number;
  target: string;
  place?: string;
  source: unknown;
}

/**
 * Lets a scan that 0.2.0 uploaded serve as a baseline or in a diff: each of its findings gets the place of the
 * `later` finding whose upload would have had the same name. It keeps a `source` of its own, so its decisions
 * cover nothing else.
 */
export function linkFormerUpload(ofScan: Located[], later: Located[]): void {
  const successors = new Map<unknown, Located>(
    later.flatMap((one) => (one.upload?.formerPlaces ?? []).map((place) => [place, one] as const)),
  );
  for (const one of ofScan) {
    const { finding, upload } = one;
    if (!upload || upload.origin || !/\.zip$/i.test(String(finding.target))) continue;
    const [place] = upload.formerPlaces;
    const successor = successors.get(place);
    if (!successor) continue;
    successor.place ??= place;
    Object.assign(one, { place: successor.place, target: successor.target, source: one.scan });
  }
}
