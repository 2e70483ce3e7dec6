import { type Route, route } from "../../api/operations.ts";
import { defineCommand } from "../../cli/command.ts";
import { fullFlag } from "../../cli/resource/reads.ts";
import { connect } from "../../cli/session.ts";
import { showAnswer } from "../../cli/steps/answer.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { findings } from "../../domain/findings/flags/catalog.ts";
import type { Query } from "../../http/client.ts";
import { Anything } from "../../http/response.ts";
import { type Row, rowsIn } from "../../http/rows.ts";
import { asRecord } from "../../input/json.ts";
import { withoutLogins } from "../../terminal/masking.ts";
import { findingArgument } from "./argument.ts";

export default defineCommand({
  summary: "Show the HTTP exchanges and screenshots behind a finding",
  about:
    "Headers, bodies and queries can hold the target's passwords, so they show only with --full. `vulns screenshot` saves an image.",
  operations: ["findings.httpExchanges", "screenshots.list"],
  input: { id: findingArgument, full: fullFlag },
  examples: ["pentestctl vulns evidence 1", "pentestctl vulns evidence 1 --full"],

  async run(context, { id: typed, full }) {
    const { api } = await connect(context);
    const { id } = await chooseRecord(context, api, findings, typed);
    const read = async (list: Route, query?: Query): Promise<{ rows: Row[]; beside: Row }> =>
      rowsIn(await api.get(list, Anything, query), list);
    const [traffic, images] = await Promise.all([
      read(route("findings.httpExchanges", id), { include_content: full || undefined }),
      read(route("screenshots.list", id)),
    ]);
    const exchanges = { ...traffic.beside, http_exchanges: traffic.rows };
    const evidence = {
      ...images.beside,
      ...asRecord(full ? exchanges : withoutLogins(exchanges)),
      screenshots: images.rows,
    };
    await showAnswer(context, evidence, { title: `Evidence of the finding ${id}` });
  },
});
