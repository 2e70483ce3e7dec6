import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { Readable } from "node:stream";
import { rewrite } from "../../support/servers.ts";
import { withToken } from "../../support/world.ts";
import { unzipped, writeFiles } from "./trees.ts";

export const FLAWED = { "config/default.ts": 'export const signWith = "dev";\n', "package-lock.json": "{}" };

/** A sandbox, with checkouts to scan and a view of what was uploaded. */
export async function sourceWorld(options = {}) {
  const world = await withToken(options);
  Object.assign(world.env, { HOME: world.folder, GIT_CONFIG_NOSYSTEM: "1" });
  const throughTap = (slot) => ({
    ...slot,
    signed_url: slot.signed_url.replace(world.sandbox.url, world.url),
  });
  world.tap.on(/uploads\/request/, rewrite(throughTap));

  const settings = ["user.name=a", "user.email=a@example.com", "protocol.file.allow=always"];
  world.git = (name, ...words) =>
    execFileSync("git", [...settings.flatMap((one) => ["-c", one]), ...words], {
      cwd: world.file(name),
      env: world.env,
      stdio: "pipe",
    });
  world.write = (name, files) => writeFiles(world.file(name), files);
  world.commit = (name, files = {}) => {
    world.write(name, files);
    world.git(name, "add", "-A");
    world.git(name, "commit", "-qm", name);
  };
  /** Resolves with its path. */
  world.checkout = (name, files = FLAWED, remote = `https://github.com/acme/${name}.git`) => {
    mkdirSync(world.file(name), { recursive: true });
    world.git(name, "init", "-q");
    if (remote) world.git(name, "remote", "add", "origin", remote);
    world.commit(name, files);
    return world.file(name);
  };
  world.gate = (name, flags = "", more = {}) =>
    world.run(`scans start --source ${world.file(name)} --yes --fail-on critical --json ${flags}`, more);
  world.elsewhere = () => ({ env: { PENTESTCTL_CONFIG_DIR: world.file(crypto.randomUUID()) } });
  world.bought = () => world.acme.scans.length - 2;
  world.writes = () => world.tap.seen(/^(POST|PUT)/);
  /** The files of the last upload, as text. */
  world.sent = async (encoding = "utf8") => {
    const files = await unzipped({ open: () => Readable.from([world.tap.seen(/^PUT/).at(-1).body]) });
    return Object.fromEntries(Object.entries(files).map(([path, bytes]) => [path, bytes.toString(encoding)]));
  };
  return world;
}
