import * as v from "valibot";
import { route } from "../../api/operations.ts";
import * as flag from "../../cli/flags.ts";
import type { Flag } from "../../cli/input.ts";
import { sentAs } from "../../cli/resource/fields.ts";
import type { Api } from "../../http/client.ts";
import { requireNoMore } from "../../http/paging-styles.ts";
import { AnyRecord } from "../../http/response.ts";
import type { Row } from "../../http/rows.ts";

export const TRACKERS = ["jira", "linear"];

/** The argument that fills `{provider}`. */
export const providerArgument = (choices: string[]): Flag<string> =>
  flag.required(flag.argument(flag.choice("provider", "The provider", choices)));

export const COLLECTION = sentAs(
  "collection_id",
  flag.id("id", "The Jira project or Linear team, if not the default one"),
);

/** Source control and trackers come in two lists. */
export async function listIntegrations(api: Api): Promise<Row[]> {
  const Rows = v.optional(v.array(AnyRecord));
  const answer = await api.get(
    route("integrations.overview"),
    v.pipe(
      v.looseObject({ integrations: Rows, merge_accounts: Rows }),
      v.check((lists) => !!(lists.integrations ?? lists.merge_accounts), "a list of integrations"),
    ),
  );
  requireNoMore(answer);
  return [...(answer.integrations ?? []), ...(answer.merge_accounts ?? [])];
}
