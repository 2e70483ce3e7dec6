import { readFileSync } from "node:fs";
import stringWidth from "string-width";
import { expect } from "vitest";
import { installed, openTerminal, testWith } from "../support/processes.ts";

/** A shell that has run `triage`. Afterwards it says whether the terminal's settings are as before. */
async function inTriage(world, [columns, rows] = [80, 24], before = "") {
  const terminal = openTerminal(world, "bash --norc", columns, rows);
  const start = `${before} sh -c 'echo $$ >pid; exec pentestctl triage'`;
  world.file(
    "run.sh",
    `echo earlier; was=$(stty -g); ${start}; code=$?; [ "$was" = "$(stty -g)" ] && echo "restored, exit=$code"`,
  );
  terminal.enter("clear; bash run.sh");
  await terminal.shows(/^\d+ open/m);
  return terminal;
}

async function expectRestored(terminal, code) {
  await terminal.shows(new RegExp(`earlier[^]*restored, exit=${code}`));
  expect(terminal.tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{wrap_flag}").trim()).toBe("0 1 1");
  expect(terminal.screen()).not.toContain("j/k move");
}

const linesOf = (terminal) => terminal.tmux("capture-pane", "-p").split("\n").slice(0, -1);

testWith(["tmux"], "twenty vulnerabilities are read, decided and ticketed at 80 by 24", async () => {
  const world = await installed({ releases: 3, findings: 20 });
  const terminal = await inTriage(world);
  for (let done = 0; done < 20; done++) {
    await terminal.shows(new RegExp(`─ ${done + 1} of 20[^]*Description`));
    terminal.type(["f", "daBehind the VPN\r", "s\r\r", "t"][done % 4]);
    if (done === 3) await terminal.shows(/Which tracker/).then(() => terminal.type("j"));
    if (done % 4 === 3) await terminal.shows(/create 1 ticket\?/).then(() => terminal.type("y"));
  }
  terminal.type("q");
  await terminal.shows(/5 of 20 still open\.\nrestored, exit=0/);
  const { json } = await world.ok("tickets list --provider jira --json");
  expect([json.length, (await world.ok("status --jq .open.total")).stdout]).toEqual([5, "5\n"]);
});

testWith(
  ["tmux"],
  "the pane is beside the list at 200 by 50, and follows a resize, with wide characters in line",
  async () => {
    const terminal = await inTriage(await installed(), [200, 50]);
    await terminal.shows(/^> #1 .* │ #1 SQL injection[\s\S]*Remediation/m);
    const rows = linesOf(terminal).slice(2, -2);
    expect(rows.join()).toMatch(/\p{Script=Han}/u);
    expect(new Set(rows.map((row) => stringWidth(row.slice(0, row.indexOf("│")))))).toEqual(new Set([101]));

    terminal.tmux("resize-window", "-x", "80", "-y", "24");
    await terminal.shows(/^─ \d+ more lines: Enter ─+\n#1 SQL injection/m);
    expect(linesOf(terminal).at(-1)).toMatch(/^j\/k move .* q quit$/);
    terminal.tmux("resize-window", "-x", "20", "-y", "5");
    await terminal.shows(/Too small/);
    terminal.tmux("resize-window", "-x", "200", "-y", "50");
    await terminal.shows(/^> #1 .* │ #1 SQL injection/m);
  },
);

testWith(["tmux"], "hostile text stays text, and with NO_COLOR the screen has no styles", async () => {
  const world = await installed();
  const attack = "\x1b[2J\x1b]2;owned\x07\x1b[?1049l\x9b31m\r\u202E";
  Object.assign(world.finding(1), { title: `A${attack}`, endpoint: attack });
  Object.assign(world.finding(1).meta.detail, { description: `B${attack}`, [attack]: attack });
  const terminal = await inTriage(world, [80, 24], "NO_COLOR=1");
  await terminal.shows(/^9 open[\s\S]*> #1 +critical +A\\u001b\[2J[\s\S]*B\\u001b\[2J/);
  terminal.press("Enter", "G");
  await terminal.shows(/Esc back/);
  expect(terminal.tmux("capture-pane", "-p", "-e")).not.toContain("\x1b");
  expect(terminal.tmux("display", "-p", "#{alternate_on} #{pane_title}")).toMatch(/^1 (?!owned)/);
});

testWith(["tmux"], "it uses only the terminal's own colours, and takes a paste for no keys", async () => {
  const world = await installed();
  const terminal = await inTriage(world);
  terminal.tmux("set-buffer", "fff\n");
  terminal.tmux("paste-buffer", "-p");
  terminal.press("j");
  await terminal.shows(/^9 open.*\n─ 2 of 9/);
  const painted = terminal.tmux("capture-pane", "-p", "-e");
  expect([painted.includes("[31m"), /[34]8;[25];/.test(painted)]).toEqual([true, false]);
});

for (const [how, code] of [
  ["Ctrl-C", 130],
  ["SIGTERM", 130],
  ["SIGHUP", 130],
  ["SIGQUIT", 131],
]) {
  testWith(["tmux"], `after ${how} in the middle of a question, the terminal is as it was`, async () => {
    const world = await installed();
    const terminal = await inTriage(world, [80, 24], "ulimit -c 0;");
    terminal.type("daHalf a rea");
    await terminal.shows(/Half a rea/);
    if (how === "Ctrl-C") terminal.press("C-c");
    else process.kill(Number(readFileSync(world.file("pid"), "utf8")), how);
    await expectRestored(terminal, code);
    expect(world.finding(1).status).toBe("open");
  });
}

testWith(
  ["tmux"],
  "when the connection is lost a change is taken back, and it works again afterwards",
  async () => {
    const world = await installed();
    const terminal = await inTriage(world);
    world.tap.on(/./, "drop");
    terminal.type("Gf");
    await terminal.shows(/^9 open.*1 not saved[\s\S]*> #9 .*failed/);
    world.tap.rules.length = 0;
    terminal.type("fkj");
    await terminal.shows(/^8 open(?!.*sav)[\s\S]*> #9 .*fixed[\s\S]*Description/);
    terminal.type("q");
    await expectRestored(terminal, 0);
    expect(world.finding(9).status).toBe("fixed");
  },
);

testWith(
  ["tmux", "git"],
  "the editor gets the terminal and its keys, and the screen comes back",
  async () => {
    const world = await installed();
    await world.ok("sandbox project");
    world.file("editor.sh", 'echo "editing $*"; read -r typed; echo "$typed" >../typed');
    const terminal = await inTriage(world, [200, 50], `cd payments-api; EDITOR='sh ../editor.sh'`);
    terminal.type("e");
    await terminal.shows(/editing \+5 .*search\.js/);
    terminal.enter("fff");
    await terminal.shows(/^9 open/);
    terminal.type("q");
    await expectRestored(terminal, 0);
    expect([readFileSync(world.file("typed"), "utf8"), world.finding(1).status]).toEqual(["fff\n", "open"]);
  },
);
