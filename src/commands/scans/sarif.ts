import { sarifRequest } from "../../api/scans.ts";
import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { download, outputFlag } from "../../cli/steps/download.ts";
import { proveSavable } from "../../cli/steps/saving.ts";
import { scanOrLatest, scansOrLatest } from "../../domain/scans/flags/catalog.ts";
import { noRequireLogin } from "../../domain/scans/flags/whole.ts";
import { usageError } from "../../errors.ts";
import { parseJson } from "../../input/json.ts";
import { requireExportable } from "./export/readiness.ts";
import { SarifCheck } from "./export/sarif-check.ts";

export default defineCommand({
  summary: "Download a scan's findings as SARIF",
  about:
    "SARIF 2.1.0, as code scanning tools read it. A file is replaced only by a whole SARIF log, of a scan that has completed and could sign in.",
  operations: ["sarif.get", "scans.get"],
  input: { id: scanOrLatest, output: outputFlag, noRequireLogin },
  examples: ["pentestctl scans sarif scan_c104e751 --output pentest.sarif"],

  async run(context, { id, output }) {
    const { out, globals, settings } = context;
    if (settings.format && !out.isJson) {
      throw usageError(`SARIF is JSON, and cannot be printed as ${settings.format}`);
    }
    if (output && globals.jq) throw usageError("--output and --jq do not go together");
    if (output && output !== "-") await proveSavable(output);
    const { api } = await connect(context);
    const scan = await chooseRecord(context, api, scansOrLatest, id);
    await requireExportable({ context, api, ids: [scan.id] });
    const request = sarifRequest(scan.id);
    const check = new SarifCheck();
    if (!globals.jq) return void (await download(context, api, request, { output, check }));
    const { body, status } = await api.send(request);
    check.write(body);
    check.end(status);
    await out.record(parseJson(body.toString()));
  },
});
