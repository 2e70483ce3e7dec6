import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { installed, testWith } from "../support/processes.ts";
import { PLATFORMS } from "../support/releases.ts";
import { send } from "../support/servers.ts";
import { tempFolder } from "../support/world.ts";
import { count, elementsOf } from "../support/xml.ts";

const page = readFileSync(new URL("../../docs/ci.md", import.meta.url), "utf8");
const [workflow, pipeline] = [...page.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text);
const [github, gitlab] = [workflow, pipeline].map((text) => parse(text));
const scopes = [
  ...new Set(
    page
      .split("## Recipes")[1]
      .split("###")[0]
      .match(/\w+:(read|write)/g),
  ),
];

/** Each runs the job of one run id, and resolves with its exit code and its log. */
const JOBS = {
  async GitHub(world, id) {
    const { env: variables, steps } = github.jobs.pentest;
    const files = { GITHUB_ENV: world.file("env", ""), GITHUB_STEP_SUMMARY: world.file("summary.md", "") };
    const job = { code: 0, log: "" };
    for (const step of steps.filter(({ name }) => name)) {
      if (job.code !== 0 && !step.if?.includes("!cancelled()")) continue;
      const env = { CI: "true", GITHUB_RUN_ID: id, DOMAIN: variables.DOMAIN, ...files };
      const { code, stderr } = await world.sh(`set -ea; . ./env\n${step.run}`, env);
      Object.assign(job, { code: code || job.code, log: job.log + stderr });
    }
    expect(world.read("summary.md")).toMatch(
      job.code ? /### Gate failed.*### Tickets/s : /### Gate passed.*### Tickets/s,
    );
    expect(/^::error title=Pentest finding/m.test(job.log)).toBe(job.code === 3);
    return job;
  },
  async GitLab(world, id) {
    const { script, variables } = gitlab.pentest;
    const env = { CI: "true", CI_PIPELINE_ID: id, ...variables };
    const { code, stderr } = await world.sh(`set -eo pipefail\n${script.join("\n")}`, env);
    return { code, log: stderr };
  },
};

const ARTIFACTS = ["pentest.xml", "pentest.sarif"];

/** A team that has committed its baseline, as the page says. */
async function team(service, quirks) {
  const world = await installed({ findings: 0, speed: 1000, quirks });
  world.useToken(world.sandbox.issue("service", scopes));
  world.read = (name) => readFileSync(world.file(name), "utf8");
  await world.ok("scans start --domain shop.acme.example --wait");
  await world.sh(page.match(/^pentestctl scans baseline .*/m)[0]);
  world.change = (change) => send(`${world.sandbox.url}/sandbox/changes/${change}`);
  world.job = async (id) => {
    for (const name of ARTIFACTS) rmSync(world.file(name), { force: true });
    const { code, log } = await JOBS[service](world, id);
    expect(count(elementsOf(world.read("pentest.xml")), "failure") > 0, log).toBe(code === 3);
    expect(JSON.parse(world.read("pentest.sarif")).version).toBe("2.1.0");
    return code;
  };
  /** The weakness of each ticket's finding. */
  world.tickets = () =>
    [...world.acme.tickets.values()].map(
      ({ vulnerability_id }) => world.acme.findings.get(vulnerability_id).meta.detail.cwe,
    );
  return world;
}

/** The recipes run the same commands, so one of them is enough for the second kind of platform. */
const CASES = [...PLATFORMS.map((platform) => ["GitLab", ...platform]), ["GitHub", ...PLATFORMS[0]]];

describe.each(CASES)("the %s recipe, on a platform that %s", (service, _, quirks) => {
  test("passes release after release, and a new title with the setting for that, and files one ticket", async () => {
    const world = await team(service, quirks);
    const codes = [await world.job(1), await world.job(2)];
    await world.change("drift");
    await world.ok("config set match loose --project");
    expect([[...codes, await world.job(3)], world.tickets()]).toEqual([[0, 0, 0], ["CWE-639"]]);
  });

  test("fails on a flaw that returns, and its ticket is open again, or new", async () => {
    const world = await team(service, quirks);
    await world.job(1);
    await world.ok("vulns update --search Orders --status fixed --yes");
    const updates = () =>
      [...world.acme.tickets.values()].reduce((sum, ticket) => sum + 1 + ticket.updates, 0);
    const before = updates();
    expect([await world.job(2), updates()]).toEqual([3, before + 1]);
  });

  test.each([
    ["new", "avatar", "CWE-918"],
    ["worse", "reset", "CWE-307"],
  ])(
    "fails on a finding that is %s, again on both kinds of rerun, and not once it is triaged",
    async (change, word, cwe) => {
      const world = await team(service, quirks);
      await world.change(change);
      expect([await world.job(1), await world.job(1), await world.job(2)]).toEqual([3, 3, 3]);
      expect(world.acme.scans.length - 3).toBe(2);

      const [{ id }] = (await world.ok(`vulns list --search ${word} --json`)).json;
      await world.ok(`vulns update ${id} --status not_affected`);
      expect([await world.job(3), world.tickets().sort()]).toEqual([0, ["CWE-639", cwe].sort()]);
    },
  );
});

test("the recipes have one gate and one push, run one job at a time, and hand on what they write", () => {
  for (const text of [workflow, pipeline])
    expect(text.match(/--fail-on|tickets push|--match|-repeats|-triage/g)).toEqual([
      "--fail-on",
      "tickets push",
    ]);
  expect(github.concurrency["cancel-in-progress"]).toBe(false);
  const upload = github.jobs.pentest.steps.find(({ uses }) => uses?.includes("upload-sarif"));
  expect([upload.with.sarif_file, github.permissions["security-events"]]).toEqual(["pentest.sarif", "write"]);
  expect(gitlab.pentest).toMatchObject({
    resource_group: "pentest",
    artifacts: { when: "always", paths: ["pentest.sarif"], reports: { junit: "pentest.xml" } },
  });
});

testWith(["actionlint"], "the GitHub recipe passes actionlint", () => {
  const path = `${tempFolder()}/pentest.yml`;
  writeFileSync(path, workflow);
  expect(execFileSync("actionlint", [path], { encoding: "utf8" })).toBe("");
});

test("the GitLab job, and its wait, fit the 3 hours of GitLab.com", () => {
  const [, minutes] = gitlab.pentest.script.join().match(/--max-wait (\d+)m/) ?? [];
  expect([gitlab.pentest.timeout, Number(minutes) < 180]).toEqual(["3h", true]);
});
