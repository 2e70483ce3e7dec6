import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { installed } from "../support/processes.ts";

const page = readFileSync(new URL("../../docs/ci.md", import.meta.url), "utf8");
const [github, gitlab] = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => parse(text));
const scopes = [
  ...new Set(
    page
      .split("## The key")[1]
      .split("Both recipes")[0]
      .match(/\w+:(read|write)/g),
  ),
];

async function runner() {
  const world = await installed({ findings: 0 });
  world.useToken(world.sandbox.issue("service", scopes));
  world.read = (name) => readFileSync(world.file(name), "utf8");
  return world;
}

function expectOneScanAndOneTicket(world, summary) {
  expect(world.read(summary)).toMatch(
    /### Gate failed[\s\S]*1 created[\s\S]*### Gate failed[\s\S]*1 skipped/,
  );
  expect([world.acme.scans.length - 2, world.acme.tickets.size]).toEqual([1, 1]);
}

test("the GitHub recipe fails the gate and still files tickets; running it again buys and files nothing", async () => {
  const world = await runner();
  const env = {
    CI: "true",
    GITHUB_RUN_ID: "77",
    GITHUB_ENV: world.file("env", ""),
    GITHUB_STEP_SUMMARY: "summary.md",
  };
  const steps = github.jobs.pentest.steps.filter(({ name }) => name);
  for (let attempt = 0; attempt < 2; attempt++) {
    const codes = [];
    for (const step of steps) {
      const isSkipped = codes.some(Boolean) && !step.if?.includes("!cancelled()");
      codes.push(isSkipped ? "skipped" : (await world.sh(`set -ea; . ./env\n${step.run}`, env)).code);
    }
    expect(codes).toEqual([0, 3, 0]);
  }
  expectOneScanAndOneTicket(world, "summary.md");
  expect(github.concurrency["cancel-in-progress"]).toBe(false);
});

test("so does the GitLab recipe", async () => {
  const world = await runner();
  const job = () =>
    world.sh(`set -eo pipefail\n${gitlab.pentest.script.join("\n")}`, { CI: "true", CI_PIPELINE_ID: "77" });
  expect([(await job()).code, (await job()).code]).toEqual([3, 3]);
  expectOneScanAndOneTicket(world, "pentest.md");
  expect(gitlab.pentest).toMatchObject({ resource_group: "pentest", artifacts: { when: "always" } });
});

test("the GitLab job, and its wait, fit the 3 hours of GitLab.com", () => {
  const [, minutes] = gitlab.pentest.script.join().match(/--max-wait (\d+)m/) ?? [];
  expect([gitlab.pentest.timeout, Number(minutes) < 180]).toEqual(["3h", true]);
});
