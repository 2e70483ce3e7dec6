import { HTTPException } from "hono/http-exception";

/** Runs one part of a request, whose refusal is reported in the answer and does not end it. */
export async function settled<T>(work: () => T | Promise<T>): Promise<{ value?: T; error: string | null }> {
  try {
    return { value: await work(), error: null };
  } catch (error) {
    if (!(error instanceof HTTPException)) throw error;
    const { detail } = (await error.getResponse().json()) as { detail?: string };
    return { error: detail ?? `Refused with status ${error.status}` };
  }
}
