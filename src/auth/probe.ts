import { type Operation, unfilled } from "../api/operations.ts";
import { Exit, failedWith } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { Anything } from "../http/response.ts";

/** Whether the caller may read a list. A missing scope is an answer; any other failure is thrown. */
export async function canRead(api: Api, list: Operation, query = {}): Promise<boolean> {
  const { onRefusal } = api.options;
  const probe = api.with({
    onRefusal: async (error) => (error.exit === Exit.denied || !onRefusal ? error : onRefusal(error)),
  });
  try {
    await probe.get(unfilled(list), Anything, { ...query, limit: 1 });
    return true;
  } catch (error) {
    if (failedWith(error, Exit.denied) && error.code === "insufficient_scope") return false;
    throw error;
  }
}

/** An API token has no route that describes it. A list, or a refusal for its scope, shows that it is valid. */
export async function proveToken(api: Api): Promise<void> {
  await canRead(api, "scans.list");
}
