import { type CliError, usageError } from "../../errors.ts";
import { groupBy } from "../../input/grouping.ts";
import { firstOf } from "../../terminal/words.ts";
import type { SourceFile } from "./source.ts";

const MIB = 2 ** 20;

export const MAX_FILES = 20_000;
export const MAX_FILE_BYTES = 25 * MIB;
const MAX_UNPACKED_BYTES = 250 * MIB;
export const MAX_ZIPPED_BYTES = 50 * MIB;

const FIXES = {
  folder: "leave out what the review does not need with --exclude, or in a .pentestctlignore file",
  zip: "make the ZIP file again, without what the review does not need",
};

type Kind = keyof typeof FIXES;

/** `files` may be incomplete, since listing stops at one file over the limit. */
export function checkLimits(root: string, files: readonly SourceFile[], kind: Kind = "folder"): void {
  const refusal = (problem: string): CliError => usageError(`${root} ${problem}`, FIXES[kind]);
  if (files.length > MAX_FILES) {
    const most = largest(
      byTopFolder(files, (some) => some.length),
      (count) => count.toLocaleString("en-US"),
    );
    throw refusal(`is over the limit of 20,000 files; of those counted, most are in ${most}`);
  }
  const large = files.filter(({ size }) => size > MAX_FILE_BYTES);
  if (large.length > 0) throw refusal(`is over the limit of 25 MiB for one file: ${largest(large)}`);
  const total = totalSize(files);
  if (total > MAX_UNPACKED_BYTES) {
    const most = largest(byTopFolder(files, totalSize));
    throw refusal(
      `is over the limit of 250 MiB unpacked, with ${inUnits(total)}; most is in ${most}, and the biggest files are ${largest(files)}`,
    );
  }
}

export function overZippedLimit(root: string, files: readonly SourceFile[], kind: Kind): CliError {
  const biggest = files.length > 0 ? `; its biggest files are ${largest(files)}` : "";
  return usageError(`${root} is over the limit of 50 MiB zipped${biggest}`, FIXES[kind]);
}

export const totalSize = (files: readonly SourceFile[]): number =>
  files.reduce((sum, { size }) => sum + size, 0);

function byTopFolder(files: readonly SourceFile[], weigh: (some: SourceFile[]) => number): SourceFile[] {
  const groups = groupBy(files, ({ path }) => path.slice(0, path.indexOf("/") + 1) || "the top folder");
  return [...groups].map(([path, some]) => ({ path, size: weigh(some) }));
}

function largest(items: readonly SourceFile[], describe = inUnits): string {
  const sorted = items.toSorted((a, b) => b.size - a.size);
  return firstOf(
    sorted.map(({ path, size }) => `${path} (${describe(size)})`),
    3,
  );
}

/** Rounded up, so that what is over a limit never reads as the limit itself. */
function inUnits(bytes: number): string {
  return bytes < MIB ? `${Math.ceil(bytes / 1024)} KiB` : `${Math.ceil((bytes / MIB) * 10) / 10} MiB`;
}
