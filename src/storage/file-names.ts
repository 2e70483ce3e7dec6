import { resolve, win32 } from "node:path";

export const NOT_REGULAR = "it is not a regular file; - stands for stdout";

/** NUL and its kind are devices in any folder, and with any ending. */
const WINDOWS_DEVICE =
  /^[\\/]{2}\.[\\/]|(^|[\\/:])(nul|con|prn|aux|(com|lpt)\d|con(in|out)\$) *([.:][^\\/]*)?$/i;

/** Why no ordinary file can be saved at a path, where `stat` would not give that away. */
export function nameProblem(path: string, platform: NodeJS.Platform = process.platform): string | undefined {
  // A descriptor may lead to a job's log, which is a regular file.
  if (platform !== "win32")
    return /^\/(dev\/(std\w+$|fd\/)|proc\/)/.test(resolve(path)) ? NOT_REGULAR : undefined;
  if (WINDOWS_DEVICE.test(path)) return NOT_REGULAR;
  const name = win32.basename(path);
  // After a colon comes the name of a hidden stream: a draft can be written there, but never renamed.
  const [forbidden] = /[<>:"|?*]/.exec(name) ?? [];
  if (forbidden) return `Windows allows no ${forbidden} in a file's name`;
  // Node would make such a file, and other programs could not open it.
  if (/[. ]$/.test(name) && !/^\.\.?$/.test(name))
    return "Windows allows no dot or blank at the end of a file's name";
  return undefined;
}
