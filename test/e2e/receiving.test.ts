import { expect, test } from "vitest";
import { delivery, jsonLines, SECRET } from "../support/listener.ts";
import { installed } from "../support/processes.ts";
import { send, serve } from "../support/servers.ts";
import { until } from "../support/world.ts";

test.each(["", "--resend-same-id"])(
  "a rotation loses no event and doubles none, with a sandbox that has --duplicates %s",
  async (flags) => {
    const world = await installed({ token: false });
    const sandbox = world.spawn(
      `exec pentestctl sandbox start --port 0 --speed 20 --duplicates --json ${flags}`,
    );
    const { url, tokens } = JSON.parse(await until(() => sandbox.stdout));
    Object.assign(world.env, { PENTESTCTL_BASE_URL: url, PENTESTCTL_TOKEN: tokens.admin });
    const sh = async (script) => {
      const { code, stdout, stderr } = await world.sh(`set -e; ${script}`);
      expect(code, stderr).toBe(0);
      return stdout.trim();
    };

    const listen = world.spawn(
      `exec pentestctl webhooks listen --port 0 --json --secret-file ${world.file("secret", "none-yet")}`,
    );
    const ready = JSON.parse(await until(() => listen.stdout));
    const id = await sh(
      `pentestctl webhooks create --url ${ready.url} --events '*' --secret-cmd 'cat > secret' --jq .id`,
    );
    const count = async (status) =>
      (await world.ok(`webhooks deliveries ${id} --all --status ${status}`)).rows.length;
    const scan = "pentestctl scans start --domain shop.acme.example --wait --jq .id";

    await sh(scan);
    await until(async () => (await count("sent")) === 5);
    await sh(`pentestctl webhooks rotate ${id} --yes --secret-file new-secret; ${scan}`);
    await until(async () => (await count("failed")) === 5);
    const resend = `pentestctl webhooks resend ${id} --failed --since 1h --yes`;
    await sh(`mv new-secret secret; ${resend}; ${resend}`);
    await until(async () => (await count("sent")) === 10);
    listen.kill("SIGTERM");
    expect((await listen.done).code).toBe(0);

    const lines = jsonLines(listen.stdout);
    const handled = lines
      .filter(({ type }) => type === "delivery")
      .map(({ event, data }) => `${event} ${data.vulnerability_id ?? data.scan_id}`);
    expect([handled.length, new Set(handled).size]).toEqual([10, 10]);
    expect(lines.some(({ type }) => type === "duplicate")).toBe(true);
    expect(listen.stderr.includes("going by the body")).toBe(flags !== "");
  },
);

test("without a terminal, listen prints a line for each event, and on SIGTERM finishes what is under way", async () => {
  const world = await installed({ token: false });
  const held = [];
  const target = await serve((_, __, response) => void held.push(response));
  const listen = world.spawn(
    `exec pentestctl webhooks listen --port 0 --forward-to ${target} --secret-file <(echo ${SECRET})`,
  );
  const [url] = await until(() => listen.stderr.match(/http:\/\/[\d.:]+/));
  const answer = send(url, delivery(Date.now(), { id: "under-way" }));
  await until(() => held.length);
  listen.kill("SIGTERM");
  await until(() =>
    send(url, { method: "GET" }).then(
      () => false,
      () => true,
    ),
  );
  held[0].end();
  expect((await answer).status).toBe(200);
  expect(await listen.done).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^\S+\tscan\.completed\t.*\tunder-way\n$/),
  });
});
