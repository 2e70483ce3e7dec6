import { outputClosed } from "../../errors.ts";
import type { Context } from "../context.ts";

/** Part of the declaration of each command that prints a stored secret. */
export const PRINTS_SECRET = { notReadOnly: "prints a stored secret" };

/** Prints a secret alone, as another program wants it, or as JSON within its record. */
export async function printSecret({ out, system }: Context, secret: string, record: object): Promise<void> {
  if (out.isJson) await out.record(record);
  else await out.write(system.stdout.isTTY ? `${secret}\n` : secret);
  if (out.closed) throw outputClosed("stdout was closed before the secret was written");
}
