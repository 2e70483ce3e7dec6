import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { installed, openTerminal, testWith } from "../support/processes.ts";
import { refused } from "../support/refused.ts";
import { approve, subscribe } from "../support/world.ts";

testWith(["tmux"], "login asks for the URL, the workspace and the scopes", async () => {
  const world = await installed({ token: false });
  const terminal = openTerminal(world);
  terminal.enter("pentestctl login --storage file --no-browser; echo exit=$?");
  await terminal.shows(/sandbox run[\s\S]*The platform's URL/);
  terminal.enter(world.url);
  await approve(world.sandbox.url, (await terminal.shows(/one-time code: (\S+)/))[1]);
  await terminal.shows(/Which workspace\?[\s\S]*Globex/);
  terminal.press("Down", "Enter");
  await terminal.shows(/Which scopes\?[\s\S]*Combine several/);
  terminal.press(...Array(12).fill("Down"), "Enter");
  await terminal.shows(/Which profiles\?[\s\S]*webhooks/);
  terminal.press("Down", "Space", "Down", "Space", "Enter");
  await terminal.shows(/exit=0/);

  const { json } = await world.ok("whoami --json");
  expect(json.organization_id).toBe("org_globex");
  expect(json.scopes).toEqual(expect.arrayContaining(["webhooks:read", "vulnerabilities:write"]));
});

testWith(
  ["tmux"],
  "what is left out is picked, No is the default, and Ctrl-C in a picker is exit 130",
  async () => {
    const world = await installed();
    const { secret } = await subscribe(world);
    const terminal = openTerminal(world);
    terminal.enter("pentestctl tickets preview; echo previewed=$?");
    await terminal.shows(/Which ticket provider\?[\s\S]*jira/);
    terminal.press("Down", "Enter");
    await terminal.shows(/Which finding\?[\s\S]*avatar/);
    terminal.press("Enter");
    await terminal.shows(/Would create a Jira ticket[\s\S]*previewed=0/);

    terminal.enter("pentestctl webhooks rotate; echo exit=$?");
    await terminal.shows(/Which webhook\?[\s\S]*hooks.example/);
    terminal.press("Enter");
    await terminal.shows(/Rotate the secret of/);
    terminal.press("Enter");
    await terminal.shows(/nothing was changed\nexit=1/);
    expect(world.acme.webhooks[0].meta.secret).toBe(secret);

    terminal.enter("clear; pentestctl webhooks get; echo picked=$?");
    await terminal.shows(/❯ wh_/);
    terminal.press("C-c");
    await terminal.shows(/picked=130/);
  },
);

testWith(["tmux"], "the workspace and the scope profile are picked", async () => {
  const world = await installed({ token: false });
  await world.login("--storage file");
  const terminal = openTerminal(world);
  terminal.enter("pentestctl workspaces use && pentestctl scopes set; echo exit=$?");
  await terminal.shows(/moves every terminal[\s\S]*Which workspace\?[\s\S]*Globex/);
  terminal.press("Down", "Enter");
  await terminal.shows(/Which scopes\?\n❯ everyday[\s\S]*Combine several/);
  terminal.press("Down", "Enter");
  await terminal.shows(/Lost +scans:write, vulnerabilities:write[\s\S]*exit=0/);
  expect((await world.ok("whoami --json")).json.organization_id).toBe("org_globex");
});

for (const [when, start] of [
  ["under CI", "CI=true pentestctl"],
  ["with --no-input", "pentestctl --no-input"],
]) {
  testWith(["tmux"], `${when} a terminal is never asked`, async () => {
    const terminal = openTerminal(await installed());
    terminal.enter(`${start} tickets preview 1; echo exit=$?`);
    await terminal.shows(/exit=\d|Which ticket provider/);
    expect(terminal.screen()).toMatch(/missing --provider[\s\S]*exit=2/);
  });
}

test("a closed stdin is no terminal, and no crash", async () => {
  const world = await installed();
  expect(await world.sh("pentestctl tickets preview 1 <&-")).toMatchObject(refused("missing --provider"));
});

testWith(["tmux"], "slow work shows progress, and leaves no trace of it", async () => {
  const world = await installed();
  const terminal = openTerminal(world);
  world.tap.on(/./, async () => void (await terminal.shows(/Reading the list/)));
  terminal.enter("pentestctl vulns list; echo exit=$?");
  await terminal.shows(/SQL injection[\s\S]*exit=0/);
  expect(terminal.screen()).not.toContain("Reading the list");
});

for (const start of ["CI=true pentestctl", "TERM=dumb pentestctl", "pentestctl --debug"]) {
  testWith(["tmux"], `\`${start}\` shows no progress`, async () => {
    const world = await installed();
    const terminal = openTerminal(world);
    let whileWaiting = "no request came";
    world.tap.on(
      /./,
      async () => {
        // Several times as long as a spinner waits before it shows.
        await delay(1500);
        whileWaiting = terminal.screen();
      },
      1,
    );
    terminal.enter(`${start} vulns list; echo exit=$?`);
    await terminal.shows(/exit=0/);
    expect(whileWaiting).toContain("vulns list");
    expect(whileWaiting).not.toContain("Reading the list");
  });
}
