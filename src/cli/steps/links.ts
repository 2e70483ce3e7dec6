import { isSafeToOpen } from "../../auth/device-flow.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";

export const noBrowserFlag = flag.toggle("Print the link, and do not open a browser");

/** Opens a link that has been printed, if a person sits at this machine. */
export async function openLink({ say, system }: Context, link: string, baseUrl: string): Promise<void> {
  const isRemote = system.env.SSH_CONNECTION || system.env.SSH_TTY;
  if (isRemote || !system.stderr.isTTY) return;
  if (!isSafeToOpen(link, baseUrl)) return say.warn("that link is not https, so it was not opened");
  await system
    .openBrowser(new URL(link).href)
    .catch(() => say.note("No browser could be opened; open the link yourself."));
}
