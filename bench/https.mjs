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

/** Uses a keyring and a certificate of its own, and never the user's. */
export async function https() {
  const what = "one preview, HTTPS and keychain";
  if (!["openssl", "dbus-daemon", "gnome-keyring-daemon"].every(isInstalled)) {
    return report(what, Number.NaN, { note: "needs openssl, dbus and gnome-keyring" });
  }
  const { cert, roots } = await certify();
  const server = await startServer({ argv: [...NODE, here("platform.mjs"), "key.pem", cert] });
  const relay = await startServer({
    argv: [...NODE, here("relay.mjs"), new URL(server.url).port, `${DELAY_MS}`],
  });
  const { bus, session } = await startKeyring();
  const env = { ...session, PENTESTCTL_TOKEN: undefined };

  for (const { where, url, atMost } of [
    { where: `${2 * DELAY_MS} ms away`, url: relay.url, atMost: 1 },
    { where: "on loopback", url: server.url, atMost: 1.2 },
  ]) {
    const baseUrl = `${url}/0/0`;
    const platform = ["--base-url", baseUrl, "--ca-file", cert];
    await start({ argv: [...TOOL, "login", "--with-token", ...platform], env, stdin: "dummy" }).done;
    const { keychain, token, gh } = await sideBySide(ROUNDS, {
      keychain: { argv: [...TOOL, ...PREVIEW, "--json"], env },
      token: { argv: [...TOOL, ...PREVIEW, "--json", ...platform] },
      gh: isInstalled("gh") && { argv: ghPreview(baseUrl), env: { SSL_CERT_FILE: roots } },
    });
    report(`${what}, ${where} / gh api`, keychain.ms / gh.ms, { atMost, note: times(keychain, gh) });
    report("  the same with the token from the environment", token.ms / gh.ms, { note: times(token, gh) });
  }
  for (const process of [server, relay, bus]) process.kill();
}

/** Both clients load the usual roots beside ours, as they would for a real platform. */
async function certify() {
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -keyout key.pem -out cert.pem -subj /CN=bench -addext subjectAltName=IP:127.0.0.1";
  await start({ argv: ["openssl", ...request.split(" ")] }).done;
  const [cert, roots] = [join(scratch, "cert.pem"), join(scratch, "roots.pem")];
  writeFileSync(roots, `${existsSync(SYSTEM_ROOTS) ? readFileSync(SYSTEM_ROOTS) : ""}${readFileSync(cert)}`);
  return { cert, roots };
}

async function startKeyring() {
  const XDG_RUNTIME_DIR = join(scratch, "run");
  mkdirSync(XDG_RUNTIME_DIR, { mode: 0o700 });
  const bus = start({
    argv: ["dbus-daemon", "--session", "--nofork", "--print-address"],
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
