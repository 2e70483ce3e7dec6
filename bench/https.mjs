import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  here,
  isInstalled,
  NODE,
  report,
  scratch,
  sideBySide,
  start,
  startServer,
  TOOL,
  times,
} from "./measure.mjs";
import { ghPreview, PREVIEW, ROUNDS } from "./startup.mjs";

const SYSTEM_ROOTS = "/etc/ssl/certs/ca-certificates.crt";
const DELAY_MS = 20;
const ADDRESS = { client: "192.0.2.1", server: "192.0.2.2" };

/** @typedef {{where: string, host: string, inClient: string[], inServer: string[]}} Network */
/** @typedef {{cert: string, roots: string, session: Record<string, string>}} Secrets */

/** Uses a keyring and a certificate of its own, and never the user's. */
export async function https() {
  if (!["openssl", "dbus-daemon", "gnome-keyring-daemon"].every(isInstalled)) {
    return report("HTTPS and keychain", Number.NaN, { note: "needs openssl, dbus and gnome-keyring" });
  }
  const { bus, session } = await startKeyring();
  const secrets = { ...(await certify()), session };
  const where = `${2 * DELAY_MS} ms away`;
  const link = await startDelayedLink();
  if (link) {
    await compare({ ...link, where, host: ADDRESS.server }, secrets, { preview: 1.1, jq: 1.2 });
    link.kill();
  } else {
    const note = "needs root on Linux, with /dev/net/tun, ip, nsenter and python3";
    report(`HTTPS and keychain, ${where} / gh api`, Number.NaN, { note });
  }
  await compare({ where: "on loopback", host: "127.0.0.1", inClient: [], inServer: [] }, secrets, {});
  bus.kill();
}

/**
 * @param {Network} network
 * @param {Secrets} secrets
 * @param {{preview?: number, jq?: number}} targets
 */
async function compare({ where, host, inClient, inServer }, { cert, roots, session }, targets) {
  const server = await startServer({
    argv: [...inServer, ...NODE, here("platform.mjs"), "key.pem", cert],
    env: { LISTEN_ON: host },
  });
  const baseUrl = `${server.url}/0/0`;
  const platform = ["--base-url", baseUrl, "--ca-file", cert];
  const env = { ...session, PENTESTCTL_TOKEN: undefined };
  const tool = [...inClient, ...TOOL];
  const ghWith = (/** @type {string[]} */ ...flags) =>
    isInstalled("gh") && {
      argv: [...inClient, ...ghPreview(baseUrl), ...flags],
      env: { SSL_CERT_FILE: roots },
    };

  await start({
    argv: [...tool, "login", "--with-token", "--storage", "keychain", ...platform],
    env,
    stdin: "dummy",
  }).done;
  const { keychain, token, gh, jq, ghJq } = await sideBySide(ROUNDS, {
    keychain: { argv: [...tool, ...PREVIEW, "--json"], env },
    token: { argv: [...tool, ...PREVIEW, "--json", ...platform] },
    gh: ghWith(),
    jq: { argv: [...tool, ...PREVIEW, "--jq", ".[0].ticket.title"], env },
    ghJq: ghWith("--jq", ".ticket.title"),
  });
  server.kill();
  report(`one preview, HTTPS and keychain, ${where} / gh api`, keychain.ms / gh.ms, {
    atMost: targets.preview,
    note: times(keychain, gh),
  });
  report("  the same with the token from the environment", token.ms / gh.ms, { note: times(token, gh) });
  report("  with the keychain and --jq / gh api --jq", jq.ms / ghJq.ms, {
    atMost: targets.jq,
    note: times(jq, ghJq),
  });
}

/** Resolves with the words that run a program at either end, or with nothing where the link cannot be made. */
async function startDelayedLink() {
  if (!isInstalled("nsenter")) return undefined;
  const link = start({
    argv: ["python3", here("delayed-link.py"), `${DELAY_MS}`, ADDRESS.client, ADDRESS.server],
  });
  const paths = await Promise.race([
    link.firstLine(),
    link.done.then(
      () => "",
      () => "",
    ),
  ]);
  if (!paths) return undefined;
  const [client, server] = paths.split(" ");
  return {
    kill: link.kill,
    inClient: ["nsenter", `--net=${client}`],
    inServer: ["nsenter", `--net=${server}`],
  };
}

/** Both clients load the usual roots beside ours, as they would for a real platform. */
async function certify() {
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -keyout key.pem -out cert.pem -subj /CN=bench -addext subjectAltName=IP:127.0.0.1,IP:${ADDRESS.server}`;
  await start({ argv: ["openssl", ...request.split(" ")] }).done;
  const [cert, roots] = [join(scratch, "cert.pem"), join(scratch, "roots.pem")];
  writeFileSync(roots, `${existsSync(SYSTEM_ROOTS) ? readFileSync(SYSTEM_ROOTS) : ""}${readFileSync(cert)}`);
  return { cert, roots };
}

async function startKeyring() {
  const XDG_RUNTIME_DIR = join(scratch, "run");
  mkdirSync(XDG_RUNTIME_DIR, { mode: 0o700 });
  const bus = start({
    // The default may be an abstract socket, which another network namespace cannot reach.
    argv: [
      "dbus-daemon",
      "--session",
      "--nofork",
      "--print-address",
      `--address=unix:path=${XDG_RUNTIME_DIR}/bus`,
    ],
    env: { XDG_RUNTIME_DIR },
  });
  const session = { XDG_RUNTIME_DIR, DBUS_SESSION_BUS_ADDRESS: await bus.firstLine() };
  await start({
    argv: ["sh", "-c", "gnome-keyring-daemon --unlock --components=secrets >/dev/null 2>&1"],
    env: session,
    stdin: "pw",
  }).done;
  return { bus, session };
}
