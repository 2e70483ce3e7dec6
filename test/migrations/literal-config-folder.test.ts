import { existsSync, mkdirSync } from "node:fs";
import { expect, test } from "vitest";
import { installed } from "../support/processes.ts";
import { restoreSignIns } from "../support/released-config.ts";

test("~ in the config folder is the home folder, unless release 0.1.0 left its config in a folder of that name", async () => {
  const world = await installed();
  mkdirSync(world.file("work"));
  const env = { PENTESTCTL_CONFIG_DIR: "~/.ptc" };
  await world.sh('cd work; echo "$PENTESTCTL_TOKEN" | pentestctl login --with-token --storage file', env);
  expect([existsSync(world.file(".ptc/config.json")), existsSync(world.file("work/~"))]).toEqual([
    true,
    false,
  ]);

  const accounts = async (before) =>
    (await world.sh(`cd work; ${before}; pentestctl accounts list | cut -f1`, env)).stdout;
  expect(await accounts("mkdir '~'; mv ../.ptc '~'")).toBe("default\n");
  // As it would come with a clone.
  expect(await accounts("chmod 644 '~'/.ptc/config.json")).toBe("");
});

test("the sign-ins that release 0.1.0 stored in a folder called ~ are found", async () => {
  const world = await installed();
  restoreSignIns(world, "0.1.0", world.file("work/~/.ptc"));
  const { stdout } = await world.sh("cd work; pentestctl accounts list | cut -f1", {
    PENTESTCTL_CONFIG_DIR: "~/.ptc",
  });
  expect(stdout).toBe("default\nci\n");
});
