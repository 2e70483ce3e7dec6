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

const ROUNDS = 61;
const PREVIEW = ["tickets", "preview", "vuln_1", "--provider", "jira", "--json"];
const SYSTEM_ROOTS = "/etc/ssl/certs/ca-certificates.crt";

/** @param {string} baseUrl */
const ghPreview = (baseUrl) => [
  "gh",
  "api",
  `${baseUrl}/api/v1/vulnerabilities/vuln_1/preview?provider=jira`,
];

/** @param {string} url */
export async function startup(url) {
  const { node, version, help, preview, gh } = await sideBySide(ROUNDS, {
    node: { argv: [...NODE, "-e", "0"] },
    version: { argv: [...TOOL, "--version"] },
    help: { argv: [...TOOL, "--help"] },
    preview: { argv: [...TOOL, ...PREVIEW], env: { PENTESTCTL_BASE_URL: `${url}/0/0` } },
    gh: isInstalled("gh") && { argv: ghPreview(`${url}/0/0`) },
  });
  report("--version / node -e 0", version.ms / node.ms, { atMost: 1.15, note: times(version, node) });
  report("--help / node -e 0", help.ms / node.ms, { atMost: 1.5, note: times(help, node) });
  report("one preview / node -e 0", preview.ms / node.ms, { atMost: 2.5, note: times(preview, node) });
  report("one preview / gh api", preview.ms / gh.ms, { atMost: 1, note: times(preview, gh) });
}

/** Uses a keyring and a certificate of its own, and never the user's. */
export async function https() {
  const what = "one preview, HTTPS and keychain / gh api, HTTPS";
  if (!["openssl", "dbus-daemon", "gnome-keyring-daemon"].every(isInstalled)) {
    return report(what, Number.NaN, { note: "needs openssl, dbus and gnome-keyring" });
  }
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -keyout key.pem -out cert.pem -subj /CN=bench -addext subjectAltName=IP:127.0.0.1";
  await start({ argv: ["openssl", ...request.split(" ")] }).done;
  const cert = join(scratch, "cert.pem");
  // Both clients load the usual roots beside ours, as they would for a real platform.
  writeFileSync(
    join(scratch, "roots.pem"),
    `${existsSync(SYSTEM_ROOTS) ? readFileSync(SYSTEM_ROOTS) : ""}${readFileSync(cert)}`,
  );
  const server = await startServer({ argv: [...NODE, here("platform.mjs"), "key.pem", "cert.pem"] });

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

  const baseUrl = `${server.url}/0/0`;
  const env = { ...session, NODE_EXTRA_CA_CERTS: cert, PENTESTCTL_TOKEN: undefined };
  await start({ argv: [...TOOL, "login", "--with-token", "--base-url", baseUrl], env, stdin: "dummy" }).done;
  const { keychain, token, gh, roots, node } = await sideBySide(ROUNDS, {
    keychain: { argv: [...TOOL, ...PREVIEW], env },
    token: { argv: [...TOOL, ...PREVIEW], env: { NODE_EXTRA_CA_CERTS: cert, PENTESTCTL_BASE_URL: baseUrl } },
    gh: isInstalled("gh") && { argv: ghPreview(baseUrl), env: { SSL_CERT_FILE: join(scratch, "roots.pem") } },
    roots: { argv: [...NODE, "-e", "require('tls').createSecureContext()"] },
    node: { argv: [...NODE, "-e", "0"] },
  });
  report(what, keychain.ms / gh.ms, { atMost: 1, note: times(keychain, gh) });
  report("  the same with the token from the environment", token.ms / gh.ms, { note: times(token, gh) });
  report("  Node loading its root certificates / node -e 0", roots.ms / node.ms, {
    note: times(roots, node),
  });
  for (const process of [server, bus]) process.kill();
}
