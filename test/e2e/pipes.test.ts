import { expect, test } from "vitest";
import { installed } from "../support/processes.ts";
import { until } from "../support/world.ts";

test("megabytes into a slow pipe all arrive, and a long list into head makes no noise", async () => {
  const world = await installed({ findings: 6000 });
  for (const format of ["ndjson", "json"]) {
    const slow = await world.sh(
      `pentestctl vulns list --all --format ${format} | (sleep 0.5; grep -c display_number)`,
    );
    expect(slow).toEqual({ code: 0, stdout: "6000\n", stderr: "" });
  }
  const head = await world.sh("set -o pipefail; pentestctl vulns list --all | head -1 | cut -f1");
  expect(head).toEqual({ code: 0, stdout: `${world.id(6000)}\n`, stderr: "" });
});

test("a real pipe of ids is pushed once", async () => {
  const world = await installed({ findings: 110 });
  const line =
    "pentestctl vulns list --all --status open --jq '.[].id' | pentestctl tickets push - --provider jira --yes | cut -f2 | uniq -c";
  expect([(await world.sh(line)).stdout.trim(), (await world.sh(line)).stdout.trim()]).toEqual([
    "110 created",
    "110 updated",
  ]);
  expect(world.acme.tickets.size).toBe(110);
});

test("a reader that has gone does not turn a failed gate into a pass, or cost a secret", async () => {
  const world = await installed();
  // The reader ends before the tool starts.
  const intoClosedPipe = (line) => world.sh(`exec > >(:); wait $!; pentestctl ${line}`);
  expect((await intoClosedPipe(`scans wait ${world.acme.scans[0].id} --fail-on high`)).code).toBe(3);
  const create = "webhooks create --url https://a.example --events '*'";
  for (const run of [() => intoClosedPipe(create), () => world.sh(`pentestctl ${create} >&-`)]) {
    world.acme.webhooks.length = 0;
    const { code, stderr } = await run();
    const saved = await world.sh(`cat ${stderr.match(/saved in (\S+)/)[1]}`);
    expect([code, saved.stdout]).toEqual([1, world.acme.webhooks.at(-1).meta.secret]);
  }
});

test("Ctrl-C ends a read at once, with exit 130", async () => {
  const world = await installed();
  world.tap.on(/./, "handled");
  const list = world.spawn("exec pentestctl vulns list");
  await until(() => world.tap.requests.length);
  list.kill("SIGINT");
  expect((await list.done).code).toBe(130);
});
