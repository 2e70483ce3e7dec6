// The demo. `npm run demo` starts it inside `pentestctl sandbox run`, which cleans up after it.

import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const program = fileURLToPath(new URL("../bin/pentestctl.js", import.meta.url));
const { PENTESTCTL_BASE_URL: sandbox, PENTESTCTL_CONFIG_DIR: config = "" } = process.env;
if (!config.includes("pentestctl-sandbox-")) throw new Error("Start the demo with: npm run demo");
let cwd = dirname(config);

/** @type {(code: number, text: string) => string} */
const styled = (code, text) =>
  process.stdout.isTTY && !process.env.NO_COLOR ? `\x1b[${code}m${text}\x1b[0m` : text;

/** @param {string} title */
const chapter = (title) => console.log(`\n${styled(36, `# ${title}`)}`);

/**
 * Shows a command line and starts it. Its output is the tool's own, on this terminal.
 * @param {string} line
 * @param {{exit?: number, background?: boolean, watch?: (stderr: string) => void}} [options] `exit` is the code that it must end with.
 */
async function run(line, { exit = 0, background, watch } = {}) {
  console.log(`\n${styled(1, `$ pentestctl ${line}${background ? " &" : ""}`)}`);
  const args = [program, ...line.split(" ").map((word) => word.replaceAll("'", "")), "--no-input"];
  const child = spawn(process.execPath, args, { cwd, stdio: ["ignore", 1, watch ? "pipe" : 1] });
  child.stderr?.setEncoding("utf8").on("data", (text) => {
    process.stdout.write(text);
    watch?.(text);
  });
  const [code] = await once(child, "close");
  if (code !== 0) console.log(styled(2, `(exit ${code})`));
  if (code !== exit) throw new Error(`The demo expected exit ${exit} from: pentestctl ${line}`);
}

/**
 * Reads a value for a later command, without showing it.
 * @param {...string} args
 */
async function read(...args) {
  const child = spawn(process.execPath, [program, ...args], { cwd, stdio: ["ignore", "pipe", "ignore"] });
  return (await child.stdout.toArray()).join("").trim();
}

chapter("Sign in from the browser (the demo presses Approve for you)");
await run("login --scope-profile everyday,webhooks --storage file --no-browser", {
  watch(text) {
    const code = text.match(/one-time code: (\S+)/)?.[1];
    if (code) {
      fetch(`${sandbox}/device`, {
        method: "POST",
        body: new URLSearchParams({ code, decision: "approve" }),
      });
    }
  },
});

chapter("See the ticket that a finding would become: a new one, then an update");
await run("vulns list --current --min-severity high");
await run("tickets preview 1 --provider jira");
await run("tickets preview 2 --provider jira");

chapter("A missing scope, and its one fix");
// A port that is free now, for the receiver that starts once there is a secret.
const probe = createServer();
await once(probe.listen(0, "127.0.0.1"), "listening");
const { port } = /** @type {import("node:net").AddressInfo} */ (probe.address());
await once(probe.close(), "close");
const create = `webhooks create --url http://127.0.0.1:${port}/ --events '*' --secret-file hook.secret`;
await run("scopes set everyday");
await run(create, { exit: 5 });
await run("scopes add webhooks:write");

chapter("Create a webhook, receive a delivery, rotate its secret");
await run(create);
const webhook = await read("webhooks", "list", "--jq", ".[0].id");
const listening = new EventEmitter();
const receiver = run(`webhooks listen --port ${port} --secret-file hook.secret --limit 2`, {
  watch: () => listening.emit("ready"),
  background: true,
});
await once(listening, "ready");
await run(`webhooks test ${webhook} --wait`);
await run(`webhooks rotate ${webhook} --secret-file hook.secret --yes`);
await run(`webhooks test ${webhook}`);
await receiver;
await run(`webhooks deliveries ${webhook}`);

chapter("Start a pentest, fail the build on what it finds, and file the tickets once");
await run("scans start --domain shop.acme.example --fail-on high", { exit: 3 });
const push = "tickets push --domain shop.acme.example --min-severity medium --provider jira";
await run(`${push} --yes`);
await run(`${push} --only create --yes`);

chapter("Gate a checkout, and go from the ticket to a proven fix");
await run("sandbox project");
console.log(`\n${styled(1, "$ cd payments-api")}`);
cwd = join(cwd, "payments-api");
const gate = "scans start --source . --fail-on high --yes";
await run(gate, { exit: 3 });
await run("tickets push --scan latest --min-severity high --provider jira --yes");
await run("vulns get PAY-101");
await run("vulns fix PAY-101 --retest --yes");
await run(gate);
console.log(`\n${styled(1, "$ cd ..")}`);
cwd = dirname(cwd);

chapter("Triage, and write the report for an auditor");
await run("status");
await run("vulns update 9 --status snoozed --until 2w");
await run("vulns stats");
await run("vulns report --output report.html");

chapter("Sign out");
await run("logout");
