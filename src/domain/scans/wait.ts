import { getScan, hasEnded, type Scan } from "../../api/scans.ts";
import type { Api } from "../../http/client.ts";
import { type Poll, poll } from "../../http/polling.ts";

export type WaitOptions = Omit<Poll<Scan>, "read" | "hasEnded">;

/** Polls until the scan has ended, in whatever way. Resolves with `undefined` if the time runs out first. */
export function waitForScan(api: Api, id: string, options: WaitOptions): Promise<Scan | undefined> {
  return poll<Scan>(api, { ...options, read: (reader) => getScan(reader, id), hasEnded });
}
