import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installed } from "../support/processes.ts";
import { until } from "../support/world.ts";

test("many processes change the config at once, one is killed, and every finished change survives", async () => {
  const world = await installed();
  const login = (name) =>
    world.spawn(`exec pentestctl login --with-token --storage file --account ${name} <<<"$PENTESTCTL_TOKEN"`);
  const read = (name) => JSON.parse(readFileSync(join(world.config, name), "utf8"));
  await login("first").done;
  // What a process leaves that is killed while it holds the lock.
  mkdirSync(join(world.config, "config.json.lock"));

  const names = Array.from({ length: 8 }, (_, index) => `account${index}`);
  const victim = login("victim");
  let finished = false;
  const all = Promise.all(names.map((name) => login(name).done)).finally(() => {
    finished = true;
  });
  await until(() => Object.keys(read("credentials.json").entries).some((key) => /^victim\/[^/]+$/.test(key)));
  victim.kill("SIGKILL");
  const isWhole = () => read("config.json").version === 1;
  await until(() => isWhole() && finished);

  expect((await all).map(({ code }) => code)).toEqual(names.map(() => 0));
  expect(Object.keys(read("config.json").accounts)).toEqual(expect.arrayContaining(["first", ...names]));
  for (const name of names) await world.ok(`whoami --account ${name}`);
});
