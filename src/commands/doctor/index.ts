import { version } from "../../../package.json";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import { commandsIn } from "../../cli/group.ts";
import { sessionFor } from "../../cli/session.ts";
import { CliError, Exit } from "../../errors.ts";
import { homeFolder } from "../../input/path.ts";
import { inertLine } from "../../terminal/inert.ts";
import { toneOf } from "../../terminal/style.ts";
import type { ListView, Screen } from "../../terminal/view.ts";
import { fill } from "../../terminal/width.ts";
import { plural } from "../../terminal/words.ts";
import { checkAccess, readProbes } from "./access.ts";
import { checkMachine, checkRecoveryFiles } from "./machine.ts";
import { checkNetwork } from "./network.ts";
import { type Diagnosis, failure, pass, skip } from "./result.ts";
import { checkElevation, checkPreferences } from "./settings.ts";

export default defineCommand({
  summary: "Check the set-up, and say how to fix it",
  about:
    "Checks the config, the project's file, keychain, credential, proxy, TLS, client certificate, reachability, clock, workspace and its header, expiry " +
    "and scopes, and gives a fix for each failure. Exits 1 if any fails. It also names read-only mode, scopes " +
    "that --elevate left behind, and recovery files. The report holds no token, password, e-mail " +
    "address or home folder, so it can go into a bug report.",
  scopes: [],
  role: "shows settings",
  operations: ["session.get", "workspaces.list", "scans.list"],
  moreOperations: (all) => [...readProbes(all).values()].map(([operation]) => operation),
  input: {},
  examples: ["pentestctl doctor", "pentestctl doctor --format markdown"],

  async run(context) {
    const { out, progress, system, settings } = context;
    const home = homeFolder(system.env);
    const redact = (text: string): string =>
      (home.length > 1 ? text.replaceAll(home, "~") : text).replace(
        /[\w.+-]{1,64}@[\w-]+\.[\w.-]+/g,
        "(e-mail)",
      );
    const results = (await progress.during("Checking", () => examine(context))).map(
      (result): Diagnosis => ({
        ...result,
        detail: redact(result.detail),
        fix: result.fix && redact(result.fix),
      }),
    );

    if (out.listFormat === "table" && !settings.columns)
      await out.write(report(results, out.options.screen()));
    else await out.list(results, view);
    const failed = results.filter(({ status }) => status === "fail").length;
    if (failed > 0) throw new CliError(Exit.failure, "doctor_failed", `${plural(failed, "check")} failed`);
  },
});

async function examine(context: Context): Promise<Diagnosis[]> {
  const { accounts, transport, clock, system, settings } = context;
  const program = pass(
    "version",
    `pentestctl ${version}, Node ${process.versions.node}, ${process.platform} ${process.arch}`,
  );
  const here = checkPreferences(context.preferences);
  try {
    const { results, identity, platform } = await checkMachine(accounts, context.wanted);
    const network = platform
      ? await checkNetwork(transport, platform, system.env, clock)
      : [skip("reachability", "no platform is set")];
    const isReachable = network.some(({ check, status }) => check === "reachability" && status === "pass");
    const access =
      identity && isReachable
        ? await checkAccess(
            sessionFor(context, identity).api,
            identity,
            await commandsIn(context.invocation.tree),
          )
        : [skip("sign-in", "it needs the checks above")];
    const elevation = await checkElevation(accounts, identity?.stored);
    const recovery = await checkRecoveryFiles(settings.configFolder);
    return [program, ...results, ...here, ...network, ...access, ...elevation, ...recovery];
  } catch (error) {
    return [program, ...here, failure("settings", error, "correct that flag or PENTESTCTL_ variable")];
  }
}

const view: ListView<Diagnosis> = {
  title: "pentestctl doctor",
  columns: [
    { header: "Status", value: ({ status }) => status, kind: "state" },
    { header: "Check", value: ({ check }) => check },
    { header: "Detail", value: ({ detail }) => detail },
    { header: "Fix", value: ({ fix }) => fix },
  ],
};

/** Wraps where a table would shorten, since every word of a bug report counts. */
function report(results: Diagnosis[], { paint, width }: Screen): string {
  const indent = Math.max(...results.map(({ check }) => check.length)) + 8;
  const lines = results.flatMap(({ status, check, detail, fix }) => {
    const filled = (text: string): string => fill(inertLine(text), Math.max(30 + indent, width), indent);
    const head = `${paint(toneOf(status), status)}  ${check.padEnd(indent - 6)}${filled(detail)}`;
    return fix ? [head, " ".repeat(indent) + paint("strong", filled(`fix: ${fix}`))] : [head];
  });
  return `${lines.join("\n")}\n`;
}
