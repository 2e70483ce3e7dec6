import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { ALL_SCOPES } from "../../src/sandbox/access/scopes.ts";
import { installed, openTerminal, testWith } from "../support/processes.ts";
import { onePage } from "../support/servers.ts";
import { BIN, subscribe } from "../support/world.ts";

const FOLDER = join(BIN, "../../completions");

/** What is typed before Tab, and the last word afterwards. */
const OFFLINE = [
  ["tick", "tickets"],
  ["--account staging webhooks rot", "rotate"],
  ["tickets push --prov", "--provider"],
  ["tickets push 12 --json --conc", "--concurrency"],
  ["tickets push --provider j", "jira"],
  ["tickets push --provider=l", "--provider=linear"],
  ["scans wait x --fail-on cr", "critical"],
  ["scopes add audit:read webhooks:w", "webhooks:write"],
  ["scopes set tickets,we", "tickets,webhooks"],
  ["login --scopes scans:read,vulnerabilities:w", "scans:read,vulnerabilities:write"],
  ["webhooks create --events scan.fa", "scan.failed"],
  ["whoami --account st", "staging"],
  ["accounts use st", "staging"],
  ["webhooks listen --secret-file hook.s", "hook.secret"],
  ["sandbox run sh hook.s", "hook.secret"],
];

const LIVE = [
  ["webhooks get wh", "wh_af9e3081"],
  ["webhooks get https://h", "https://hooks.example.com/a"],
  ["scans wait scan_c", "scan_c104e751"],
  ["vulns list --scan=scan_5", "--scan=scan_5f3c6102"],
  ["tickets push 2 vuln_c", "vuln_c104e751"],
  ["scans start --domain admin.acme.example,sh", "admin.acme.example,shop.acme.example"],
  ["assets update acme/st", "acme/storefront"],
  ["workspaces use org_g", "org_globex"],
];

const PATIENT = { timeout: 60_000 };
const PAYLOAD = "$(touch ran) `touch ran`; (touch ran) 'a\" \\";

/** An account, a file and a webhook to complete. */
async function stage() {
  const world = await installed({ token: false });
  const { personal } = world.sandbox.tokens;
  personal.scopes = ALL_SCOPES;
  await world.ok(`login --with-token --storage file --account staging --base-url ${world.url}`, {
    stdin: personal.meta.secret,
  });
  await subscribe(world);
  for (const name of ["hook.secret", "my file"]) world.file(name, "");
  world.tap.requests.length = 0;
  world.turnHostile = () =>
    world.tap.on(
      /scans/,
      onePage([PAYLOAD, "scan_1", "scan_2"].map((id) => ({ id, title: `Title ${PAYLOAD}` }))),
    );
  return world;
}

for (const [shell, start, setup] of [
  ["bash", "bash --norc", `source ${FOLDER}/pentestctl.bash`],
  ["zsh", "zsh -f", `fpath=(${FOLDER} $fpath); autoload compinit; compinit -u -D`],
  [
    "fish",
    "fish --no-config --private",
    `set fish_autosuggestion_enabled 0; source ${FOLDER}/pentestctl.fish`,
  ],
]) {
  testWith(["tmux", shell], `Tab completes commands, flags, values and ids in a real ${shell}`, async () => {
    const world = await stage();
    const terminal = openTerminal(world, start, 200);
    terminal.enter(`${setup}; echo is ready | tr a-z A-Z`);
    await terminal.shows(/IS READY/);
    let round = 0;
    const completed = async (typed) => {
      // Turning the completed line into an echo prints what the shell made of it.
      terminal.type(`pentestctl ${typed}\t\x01echo ${++round}: \r`);
      return (await terminal.shows(new RegExp(`^${round}: pentestctl (.*)`, "m")))[1].trim();
    };
    for (const [typed, word] of OFFLINE) expect(await completed(typed)).toBe(typed.replace(/\S+$/, word));
    for (const [typed, word] of [
      ["--token-file ~/hook.s", `--token-file ${world.folder}/hook.secret`],
      ["--token-file=hook.s", "--token-file=hook.secret"],
      ["--token-file my\\ f", "--token-file my file"],
    ]) {
      expect(await completed(typed)).toBe(word);
    }
    terminal.type("pentestctl login --with-token < hook.s\t");
    await terminal.shows(/< hook\.secret/);
    terminal.press("C-u");
    expect(world.tap.requests).toEqual([]);
    // On a busy machine a Tab may run out of time, and then rightly offers nothing.
    for (const [typed, word] of LIVE)
      await expect.poll(() => completed(typed), PATIENT).toBe(typed.replace(/\S+$/, word));

    world.turnHostile();
    await expect.poll(() => completed("scans get "), PATIENT).toBe("scans get scan_");
    if (shell !== "bash") {
      const listing = async () => {
        terminal.type("\x15pentestctl scans get scan_\t");
        await delay(1000);
        return terminal.screen();
      };
      await expect.poll(listing, PATIENT).toContain("Title $(touch ran) `touch ran`");
    }
    expect(existsSync(world.file("ran"))).toBe(false);
  });
}

testWith(["pwsh"], "and in a real PowerShell", async () => {
  const world = await stage();
  const env = {
    POWERSHELL_TELEMETRY_OPTOUT: "1",
    POWERSHELL_UPDATECHECK: "Off",
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
  };
  const complete = async (lines, print) => {
    const script = `. ${FOLDER}/pentestctl.ps1
      foreach ($line in ${lines.map((typed) => `'pentestctl ${typed}'`).join(", ")}) {
        $found = TabExpansion2 $line $line.Length
        ${print}
      }`;
    const { stdout, stderr } = await world.sh(
      `pwsh -NoProfile -File ${world.file("complete.ps1", script)}`,
      env,
    );
    return (stdout + stderr).replaceAll("./hook", "hook").trim().split("\n");
  };
  const cases = [...OFFLINE, ...LIVE];
  const whole =
    "$line.Substring(0, $found.ReplacementIndex) + ($found.CompletionMatches.CompletionText -join ' ')";
  await expect
    .poll(
      () =>
        complete(
          cases.map(([typed]) => typed),
          whole,
        ),
      PATIENT,
    )
    .toEqual(cases.map(([typed, word]) => `pentestctl ${typed.replace(/\S+$/, word)}`));

  world.turnHostile();
  await expect
    .poll(() => complete(["scans get "], "$found.CompletionMatches.ToolTip"), PATIENT)
    .toEqual([`Title ${PAYLOAD}`, `Title ${PAYLOAD}`]);
  expect(existsSync(world.file("ran"))).toBe(false);
});

test("a Tab ends even while a DNS look-up holds a thread that Node would wait for at exit", async () => {
  const world = await installed();
  const stuck = world.file(
    "stuck.cjs",
    'require("node:dns").lookup = () => require("node:fs").open("never", () => {});',
  );
  const env = {
    NODE_OPTIONS: `--require ${stuck}`,
    PENTESTCTL_BASE_URL: world.url.replace("127.0.0.1", "localhost"),
  };
  const { stdout, stderr } = await world.sh(
    "mkfifo never; COMP_LINE='pentestctl scans get ' pentestctl __complete | cat",
    env,
  );
  expect([stdout, stderr, world.tap.requests]).toEqual(["words\n", "", []]);
});

test("the built program lists the same commands as the source, and prints the scripts that it ships", async () => {
  const world = await installed();
  for (const line of ["--help", "webhooks --help"]) {
    expect((await world.sh(`pentestctl ${line}`)).stdout).toBe((await world.ok(line)).stdout);
  }
  const files = {
    bash: "pentestctl.bash",
    zsh: "_pentestctl",
    fish: "pentestctl.fish",
    powershell: "pentestctl.ps1",
  };
  for (const [shell, file] of Object.entries(files)) {
    expect((await world.sh(`pentestctl completion ${shell}`)).stdout).toBe(
      readFileSync(join(FOLDER, file), "utf8"),
    );
  }
});
