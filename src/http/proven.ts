import { Exit, failedWith, unknownOutcome } from "../errors.ts";

interface Attempt<T> {
  /** Resolves with what was made, if the platform shows that at once. It is never repeated. */
  write(): Promise<T | undefined>;
  /** The error's message, for a write that was accepted and shows nothing. */
  ifSilent: string;
  /** Resolves with what was made, if reading back proves it. */
  prove(): Promise<T | undefined>;
}

/** For a write whose answer has no published shape: a 2xx that names no result is treated as a lost answer. */
export async function proven<T>({ write, ifSilent, prove }: Attempt<T>): Promise<T> {
  let doubt = unknownOutcome(ifSilent);
  try {
    const made = await write();
    if (made) return made;
  } catch (error) {
    if (!failedWith(error, Exit.unknownOutcome)) throw error;
    doubt = error;
  }
  const proof = await prove();
  if (!proof) throw doubt;
  return proof;
}
