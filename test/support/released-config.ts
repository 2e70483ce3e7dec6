import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PLATFORM } from "./released-player.ts";

/** Copies the sign-ins that a release stored into a folder, and makes the sandbox accept the current one. */
export function restoreSignIns(world, release, folder = world.config) {
  mkdirSync(folder, { recursive: true });
  const [{ accounts }, { entries }] = ["config.json", "credentials.json"].map((name) => {
    const path = join(import.meta.dirname, "../fixtures/released", release, "config", name);
    const text = readFileSync(path, "utf8").replaceAll(PLATFORM, world.url);
    writeFileSync(join(folder, name), text, { mode: 0o600 });
    return JSON.parse(text);
  });
  const { secret } = JSON.parse(entries[`default/${accounts.default.client_instance_id}`]);
  world.sandbox.platform.tokens.at(-1).meta.secret = secret;
}
