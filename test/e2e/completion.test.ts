import { join } from "node:path";
import { expect } from "vitest";
import { installed, openTerminal, testWith } from "../support/processes.ts";
import { BIN } from "../support/world.ts";

const FOLDER = join(BIN, "../../completions");

/** What is typed before Tab, and the last word afterwards. */
const CASES = [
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
];

/** An account to complete, a file to complete, and neither a keychain nor a platform. */
async function offline() {
  const world = await installed({ token: false });
  await world.ok(`login --with-token --account staging --base-url ${world.url}`, {
    stdin: world.sandbox.tokens.admin.meta.secret,
  });
  world.file("hook.secret", "");
  world.tap.requests.length = 0;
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
  testWith(["tmux", shell], `Tab completes commands, flags and values in a real ${shell}`, async () => {
    const world = await offline();
    const terminal = openTerminal(world, start, 200);
    terminal.enter(`${setup}; echo is ready | tr a-z A-Z`);
    await terminal.shows(/IS READY/);
    for (const [index, [typed, word]] of CASES.entries()) {
      // Turning the completed line into an echo prints what the shell made of it.
      terminal.type(`pentestctl ${typed}\t\x01echo ${index}: \r`);
      const [, line] = await terminal.shows(new RegExp(`^${index}: pentestctl (.*)`, "m"));
      expect(line.trim()).toBe(typed.replace(/\S+$/, word));
    }
    expect(world.tap.requests).toEqual([]);
  });
}

testWith(["pwsh"], "and in a real PowerShell", async () => {
  const world = await offline();
  const script = `. ${FOLDER}/pentestctl.ps1
    foreach ($line in ${CASES.map(([typed]) => `'pentestctl ${typed}'`).join(", ")}) {
      $found = TabExpansion2 $line $line.Length
      $line.Substring(0, $found.ReplacementIndex) + ($found.CompletionMatches.CompletionText -join ' ')
    }`;
  const env = {
    POWERSHELL_TELEMETRY_OPTOUT: "1",
    POWERSHELL_UPDATECHECK: "Off",
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
  };
  const { stdout, stderr } = await world.sh(
    `pwsh -NoProfile -File ${world.file("complete.ps1", script)}`,
    env,
  );
  expect(stdout.replace("./hook", "hook").trim().split("\n"), stderr).toEqual(
    CASES.map(([typed, word]) => `pentestctl ${typed.replace(/\S+$/, word)}`),
  );
});
