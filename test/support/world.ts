import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough, Writable } from "node:stream";
import { expect, onTestFinished, vi } from "vitest";
import { rememberedOf } from "../../src/auth/workspaces.ts";
import { run } from "../../src/main.ts";
import { startSandbox } from "../../src/sandbox/server.ts";
import { VirtualClock } from "./clock.ts";
import { send, wiretap } from "./servers.ts";

export const BIN = join(import.meta.dirname, "../../bin/pentestctl.js");

export const until = (check) => vi.waitUntil(check, { timeout: 60_000, interval: 5 });

export function tempFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "pentestctl-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** The content of every file below a folder. */
export function everythingIn(folder) {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"))
    .join("\n");
}

/** Splits a command line as a shell would, as far as single quotes go. */
export const words = (line) =>
  (line.match(/(?:'[^']*'|[^\s'])+/g) ?? []).map((word) => word.replaceAll("'", ""));

export const approve = (url, code, decision = "approve") =>
  send(`${url}/device`, {
    headers: { "content-type": "application/x-www-form-urlencoded" },
    body: `code=${code}&decision=${decision}`,
  });

function memoryKeychain() {
  const keychain = { entries: new Map(), calls: 0, failure: undefined };
  const call =
    (work) =>
    async (...args) => {
      keychain.calls++;
      if (keychain.failure) throw new Error(keychain.failure);
      return work(...args);
    };
  keychain.vault = {
    get: call((key) => keychain.entries.get(key) ?? null),
    set: call((key, value) => void keychain.entries.set(key, value)),
    delete: call((key) => void keychain.entries.delete(key)),
    keys: call(() => [...keychain.entries.keys()]),
  };
  return keychain;
}

/** A machine without a platform: a config folder, a keychain, a clock, and the real `run`. */
export function machine(clock = new VirtualClock()) {
  const folder = tempFolder();
  const here = { clock, folder, config: join(folder, "config"), keychain: memoryKeychain(), opened: [] };
  here.env = { PATH: process.env.PATH, PENTESTCTL_CONFIG_DIR: here.config };
  here.file = (name, content) => {
    if (content !== undefined) writeFileSync(join(folder, name), content);
    return join(folder, name);
  };

  /** Starts a command line. `terminal` is a width, and `rows` a height; `keys` makes stdin a terminal too. */
  here.start = (
    line,
    { env, cwd, stdin = "", terminal, rows, keys, tree, stdoutFails, discarded = false } = {},
  ) => {
    const listeners = new Set();
    const process = { stdout: "", stderr: "", screen: "", stdoutFails };
    const capture = (name) => {
      const write = (chunk, _, done) => {
        if (name === "stdout" && process.stdoutFails) {
          return done(Object.assign(new Error("write failed"), { code: process.stdoutFails }));
        }
        process[name] += chunk;
        process.screen += chunk;
        done();
      };
      const cursor = { cursorTo() {}, clearLine() {}, moveCursor() {} };
      return Object.assign(
        new Writable({ write }),
        terminal && { isTTY: true, columns: terminal, rows, ...cursor },
      );
    };
    const input = Object.assign(new PassThrough(), { isTTY: !!keys });
    if (!keys) input.end(stdin);
    const system = {
      stdin: input,
      stdout: capture("stdout"),
      stderr: capture("stderr"),
      env: { NO_COLOR: "1", ...here.env, ...env },
      clock,
      cwd: () => cwd ?? folder,
      executable: BIN,
      show: (page) => system.stdout.write(page(terminal ?? Infinity)),
      abandon() {},
      discardsStdout: () => discarded,
      keychain: () => here.keychain.vault,
      openBrowser: async (url) =>
        here.noOpener ? Promise.reject(new Error("no opener")) : here.opened.push(url),
      onInterrupt: (listener) => listeners.add(listener) && (() => listeners.delete(listener)),
    };
    process.interrupt = () => {
      for (const listener of listeners) listener("SIGINT");
    };
    process.answer = async (question, typed) => {
      await until(() => process.stderr.includes(question));
      input.write(typed);
    };
    process.done = run(Array.isArray(line) ? line : words(line), system, tree).then((code) => {
      const { stdout, stderr } = process;
      // On the prototype, as the diff of a failed assertion reads every own property, and these may throw.
      const views = Object.create(Object.prototype, {
        json: { get: () => JSON.parse(stdout) },
        rows: {
          get: () =>
            stdout
              .split("\n")
              .filter(Boolean)
              .map((row) => row.split("\t")),
        },
        error: { get: () => JSON.parse(stderr.trimEnd().split("\n").at(-1)).error },
        fix: { get: () => stderr.match(/^ {2}fix: {2}(.*)$/m)?.[1] },
      });
      return Object.assign(Object.create(views), { code, stdout, stderr });
    });
    onTestFinished(() => process.interrupt());
    return process;
  };
  here.run = (line, options) => here.start(line, options).done;
  here.ok = async (line, options) => {
    const result = await here.run(line, options);
    expect(result.code, result.stderr).toBe(0);
    return result;
  };
  return here;
}

/** A machine and a sandbox, with a wiretap between them. Nobody is signed in. */
export async function signedOut(options = {}) {
  const here = machine(options.clock);
  const sandbox = await startSandbox({ ...options, clock: here.clock });
  onTestFinished(() => sandbox.close());
  const tap = await wiretap(sandbox.url);
  const [acme] = sandbox.platform.workspaces;
  const world = Object.assign(here, { sandbox, tap, acme, url: tap.url });
  world.finding = (number) => [...acme.findings.values()][number - 1];
  world.id = (number) => world.finding(number).id;
  world.useToken = (token) =>
    Object.assign(world.env, { PENTESTCTL_TOKEN: token, PENTESTCTL_BASE_URL: tap.url });

  /** Runs a `login` command line, and presses Approve when its code appears. */
  world.approving = (line, { decision, ...rest } = {}) => {
    const login = world.start(line, rest);
    let ended = false;
    login.done.then(() => {
      ended = true;
    });
    const code = () => login.stderr.match(/one-time code: (\S+)/)?.[1];
    until(() => ended || code()).then(() => code() && approve(sandbox.url, code(), decision).catch(() => {}));
    return login;
  };
  world.login = (flags = "", rest = {}) => world.approving(`login --base-url ${tap.url} ${flags}`, rest).done;
  /** Runs the command that an error printed as its fix. */
  world.follow = async ({ fix }) => {
    const result = await world.approving(fix.replace(/^pentestctl /, "")).done;
    expect(result.code, result.stderr).toBe(0);
    return result;
  };
  return world;
}

/** Signed in from the browser, with every scope unless `login` says otherwise. */
export async function signedIn({ login = "--scope-profile full", ...options } = {}) {
  const world = await signedOut(options);
  const { code, stderr } = await world.login(login);
  expect(code, stderr).toBe(0);
  world.tap.requests.length = 0;
  world.clock.slept.length = 0;
  return world;
}

/** With a service key in the environment, which has every scope unless `scopes` says otherwise. */
export async function withToken({ scopes, ...options } = {}) {
  const world = await signedOut(options);
  world.token = scopes ? world.sandbox.issue("service", scopes) : world.sandbox.tokens.admin.meta.secret;
  world.useToken(world.token);
  return world;
}

/** Creates a webhook, and returns it with its secret. */
export async function subscribe(world, url = "https://hooks.example.com/a", flags = "--events '*'") {
  return (await world.ok(`webhooks create --url ${url} ${flags} --json`)).json;
}

/** Stores sign-ins that have every scope, in a tenth of the time that `login` takes. The first is the current one. */
export function storeSignIns(world, names = ["default"]) {
  const config = { version: 1, current: names[0], accounts: {} };
  const entries = {};
  const learnt = { enforced_header: "X-Service-Workspace", unasked_scopes: [] };
  for (const name of names) {
    const id = crypto.randomUUID();
    const record = world.sandbox.signIn(id);
    const sign_in = { kind: "device", storage: "file", ...learnt, ...rememberedOf(record) };
    const account = { base_url: world.url, header_prefix: "X-Service", client_instance_id: id, sign_in };
    config.accounts[name] = { ...account, webhook_secrets: [], lists_all_secrets: true };
    entries[`${name}/${id}`] = JSON.stringify({ version: 1, origin: world.url, secret: record.api_token });
  }
  mkdirSync(world.config);
  world.file("config/config.json", JSON.stringify(config));
  world.file("config/credentials.json", JSON.stringify({ version: 1, entries }));
}

/** Leaves the current sign-in as release 0.2.0 stored it. */
export function asStoredByOldRelease(world) {
  const path = world.file("config/config.json");
  const config = JSON.parse(readFileSync(path, "utf8"));
  const account = config.accounts[config.current];
  const { enforced_header: _, unasked_scopes: __, ...sign_in } = account.sign_in;
  Object.assign(account, { header_prefix: "X-Service", sign_in });
  writeFileSync(path, JSON.stringify(config));
}
