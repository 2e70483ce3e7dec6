import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { syncBuiltinESMExports } from "node:module";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import tls from "node:tls";
import { expect, onTestFinished, vi } from "vitest";
import { readTlsFiles } from "../../src/http/tls.ts";
import { FAR_HOST, inCompany, startNginx, startOnPort, startTinyproxy } from "../support/company.ts";
import { testWith } from "../support/processes.ts";
import { refused } from "../support/refused.ts";
import { closedPort, listen, rewrite } from "../support/servers.ts";
import { until } from "../support/world.ts";

const NGINX = ["openssl", "nginx"];
const at = (port, host = "127.0.0.1") => `https://${host}:${port}`;
const clientsOf = ({ tap }) => [...new Set(tap.requests.map(({ headers }) => headers["x-client"]))];
const diagnosis = ({ json }, name) => json.find(({ check }) => check === name);

/** A server that demands a certificate in the handshake, and answers every request with an empty list. */
function strictServer(world, options) {
  const pems = { key: world.text("server.key"), cert: world.text("server.pem"), ca: world.text("ca.pem") };
  return listen(
    createServer({ ...pems, requestCert: true, ...options }, (request, response) => {
      world.shown = request.socket.getPeerCertificate().subject?.CN ?? "nobody";
      request.resume().on("end", () => response.end('{"webhooks": []}'));
    }),
  );
}

testWith(NGINX, "behind nginx, each error names the next flag, and login remembers them all", async () => {
  const world = await inCompany({ token: false });
  const url = at(await startNginx(world));
  const login = (flags) => world.approving(`login --base-url ${url} --scope-profile full ${flags}`).done;
  expect(await login("")).toMatchObject({ code: 1, fix: expect.stringContaining("--ca-file") });
  expect(await login("--ca-file ca.pem")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("wants a client certificate"),
    fix: expect.stringContaining("--client-cert"),
  });
  expect(await login("--ca-file ca.pem --client-cert stranger.pem --client-key stranger.key")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("refused the client certificate"),
  });
  expect(world.tap.requests).toEqual([]);

  expect(await login("--ca-file ca.pem --client-cert client.pem --client-key client.key")).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`--client-key ${world.file("client.key")}`),
  });
  expect((await world.ok("tickets push 1 --provider jira --yes --json", { cwd: "/" })).json).toHaveLength(1);
  // On a busy machine a Tab may run out of time.
  const tab = () => world.ok("__complete", { env: { COMP_LINE: "pentestctl scans get " } });
  await until(async () => (await tab()).stdout.includes("scan_c104e751"));
  expect(diagnosis(await world.ok("doctor --json"), "client certificate")).toMatchObject({
    status: "warn",
    detail: expect.stringContaining("expires on"),
  });
  await world.ok("logout");
  expect((await world.approving("login").done).code).toBe(0);
  expect(clientsOf(world)).toEqual(["CN=client"]);

  expect((await world.run("vulns list --client-cert none --json")).error.code).toBe("client_certificate");
  const elsewhere = at(await startNginx(world));
  expect((await world.run(`login --base-url ${elsewhere}`)).fix).toContain("--ca-file");
});

testWith(NGINX, "doctor says when a server wants a client certificate, or only asks for one", async () => {
  const world = await inCompany();
  for (const protocol of ["TLSv1.2", "TLSv1.3"]) {
    const doctor = async (verify) => {
      const url = at(await startNginx(world, { verify, protocol }));
      const report = await world.run(`doctor --json --base-url ${url} --ca-file ${world.file("ca.pem")}`);
      return [report.code, diagnosis(report, "client certificate")];
    };
    const fix = expect.stringContaining("--client-cert");
    expect(await doctor("on")).toMatchObject([
      1,
      { status: "fail", detail: expect.stringContaining("wants"), fix },
    ]);
    expect(await doctor("optional")).toMatchObject([0, { status: "warn", fix }]);
    expect(await doctor("off")).toEqual([0, undefined]);
  }
});

testWith(
  NGINX,
  "where a certificate is optional, another refusal keeps its exit code, and gets a hint",
  async () => {
    const world = await inCompany();
    const url = at(await startNginx(world, { verify: "optional" }));
    world.tap.on(/./, { status: 403, headers: {}, body: "Blocked" });
    expect(await world.run(`vulns list --base-url ${url} --ca-file ${world.file("ca.pem")}`)).toMatchObject({
      code: 5,
      stderr: expect.stringContaining("may want a client certificate"),
    });
  },
);

testWith([...NGINX, "tinyproxy"], "through tinyproxy to nginx, with variables alone", async () => {
  const world = await inCompany();
  const port = await startNginx(world);
  const proxy = `127.0.0.1:${await startTinyproxy(world, port)}`;
  const env = {
    HTTPS_PROXY: `http://me:MARKER@${proxy}`,
    PENTESTCTL_BASE_URL: at(port, FAR_HOST),
    PENTESTCTL_CA_FILE: "~/ca.pem",
    PENTESTCTL_CLIENT_CERT: "client.pem",
    PENTESTCTL_CLIENT_KEY: '"client.key"',
  };
  const gate = await world.sh("pentestctl vulns check --fail-on high --debug", env);
  expect([gate.code, clientsOf(world)], gate.stderr).toEqual([3, ["CN=client"]]);
  expect(gate.stderr).toContain(`through ${proxy}`);
  expect(gate.stderr).not.toContain("MARKER");
  expect(world.text("proxy.log")).toContain(`CONNECT ${FAR_HOST}:${port}`);

  const doctor = (more) => world.sh("pentestctl doctor --format table", { ...env, ...more });
  expect((await doctor({ PENTESTCTL_CLIENT_CERT: "", PENTESTCTL_CLIENT_KEY: "" })).stdout).toMatch(
    /fail +client certificate .*wants/,
  );
  expect((await doctor({ PENTESTCTL_CLIENT_CERT: "none" })).stdout).toMatch(
    /fail +client certificate .*wants/,
  );
  expect((await doctor({ HTTPS_PROXY: `127.0.0.1:${await closedPort()}` })).stdout).toMatch(
    /fail +proxy .*cannot be reached/,
  );
  expect((await doctor({ HTTPS_PROXY: `me:wrong@${proxy}` })).stdout).toMatch(/fail +proxy .*password/);
  expect((await doctor({ PENTESTCTL_BASE_URL: at(port + 1, FAR_HOST) })).stdout).toMatch(/fail +proxy .*403/);
});

testWith(
  ["openssl"],
  "a write that a TLS alert refuses was surely not made; a hang-up gets a hint",
  async () => {
    const world = await inCompany();
    const create = (port) =>
      world.run(`api domains -f domain=a --base-url ${at(port)} --ca-file ${world.file("ca.pem")}`);
    const alerting = (port) =>
      `openssl s_server -accept 127.0.0.1:${port} -cert server.pem -key server.key -Verify 1 -www`;
    expect(await create(await startOnPort(world, alerting))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("wants a client certificate"),
    });
    for (const maxVersion of ["TLSv1.2", "TLSv1.3"]) {
      const { code, stderr } = await create(await strictServer(world, { maxVersion }));
      expect([code > 0, stderr]).toEqual([true, expect.stringContaining("--client-cert")]);
      const url = at(await strictServer(world, { maxVersion }));
      const report = await world.run(`doctor --json --base-url ${url} --ca-file ${world.file("ca.pem")}`);
      expect(diagnosis(report, "client certificate").status).toBe("fail");
    }
  },
);

testWith(
  ["openssl"],
  "an authority is trusted for its own servers only, beside NODE_EXTRA_CA_CERTS",
  async () => {
    const world = await inCompany();
    const line = `pentestctl webhooks list --base-url ${at(await strictServer(world, { requestCert: false }))} --ca-file`;
    expect(await world.sh(`${line} stranger.pem`)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/not trusted.*stranger.pem has the root/s),
    });
    expect((await world.sh(`${line} stranger.pem`, { NODE_EXTRA_CA_CERTS: world.file("ca.pem") })).code).toBe(
      0,
    );
    expect(await world.sh(`${line.replace("127.0.0.1", "localhost")} ca.pem`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("does not match"),
    });
  },
);

testWith(["openssl"], "--ca-file adds to Node's roots, and adds nothing else", async () => {
  const world = await inCompany();
  const { full } = await readTlsFiles({ caFile: world.file("ca.pem") }, {});
  const spy = vi.spyOn(tls, "createSecureContext");
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  full();
  const defaults = tls.getCACertificates?.() ?? tls.rootCertificates;
  expect(spy.mock.calls).toEqual([[{ ca: [world.text("ca.pem"), ...defaults] }]]);
});

testWith(
  ["openssl"],
  "a write to a server that --ca-file does not cover is sent once, or never",
  async () => {
    const world = await inCompany();
    let requests = 0;
    const server = createServer(
      { key: world.text("server.key"), cert: world.text("server.pem") },
      (_, response) => {
        requests++;
        response.end("{}");
      },
    );
    const line = `pentestctl api domains -f domain=a --base-url ${at(await listen(server))} --ca-file stranger.pem`;
    expect([(await world.sh(line)).code, requests]).toEqual([1, 0]);
    expect([(await world.sh(line, { NODE_EXTRA_CA_CERTS: world.file("ca.pem") })).code, requests]).toEqual([
      0, 1,
    ]);
  },
);

testWith(
  ["openssl"],
  "an upload's storage on another host is trusted, and gets no client certificate",
  async () => {
    const world = await inCompany();
    const storage = at(await strictServer(world, { rejectUnauthorized: false }));
    world.tap.on(
      /uploads\/request/,
      rewrite((slot) => ({ ...slot, signed_url: storage })),
    );
    mkdirSync(world.file("code"));
    world.file("code/a.js", "a");
    await world.run(`scans start --source ${world.file("code")} --yes ${world.tlsFlags}`);
    expect(world.shown).toBe("nobody");
  },
);

testWith(["openssl"], "certificates are read as people save them", async () => {
  const world = await inCompany();
  const line = `pentestctl webhooks list --base-url ${at(await strictServer(world))}`;
  world.openssl("x509 -in ca.pem -outform der -out ca.cer");
  world.openssl("pkey -in client.key -aes256 -passout pass:pw -out new.key");
  world.openssl("ec -in client.key -aes256 -passout pass:pw -out old.key");
  const [ca, cert, key] = ["ca.pem", "client.pem", "client.key"].map(world.text);
  writeFileSync(
    world.file("wide.pem"),
    `\uFEFF${world.text("stranger.pem")}${ca}`.replaceAll("\n", "\r\n"),
    "utf16le",
  );
  world.file("both.pem", `Bag Attributes\n${key}${ca}${cert}`.replaceAll("\n", "\n    "));
  world.file("flat.key", key.replaceAll("\n", "\\n"));
  for (const flags of [
    "--ca-file ca.cer --client-cert both.pem",
    "--ca-file wide.pem --client-cert client.pem --client-key flat.key",
    "--ca-file ca.pem --client-cert client.pem --client-key new.key",
    "--ca-file <(cat ca.pem) --client-cert client.pem --client-key <(cat old.key)",
  ]) {
    const { code, stderr } = await world.sh(`${line} ${flags}`, { PENTESTCTL_CLIENT_KEY_PASSPHRASE: "pw" });
    expect(code, `${flags}: ${stderr}`).toBe(0);
  }
});

testWith(
  ["openssl"],
  "a file that will not do is named, before anything is sent, and no key is printed",
  async () => {
    const world = await inCompany();
    const url = at(await strictServer(world));
    world.openssl("pkey -in client.key -aes256 -passout pass:pw -out locked.key");
    world.openssl("pkcs12 -export -in client.pem -inkey client.key -passout pass: -out client.p12");
    world.openssl("x509 -in client.pem -key client.key -days -1 -out expired.pem");
    for (const [name, form] of [
      ["text", "pem"],
      ["binary", "der"],
    ])
      world.openssl(`crl2pkcs7 -nocrl -certfile ca.pem -outform ${form} -out ${name}.p7b`);
    world.file("cut.pem", world.text("stranger.pem") + world.text("ca.pem").slice(0, 200));
    world.file("holed.pem", world.text("ca.pem").replace(/\n.*\n/, "\n"));
    const run = (flags, env) =>
      world.run(`webhooks list --base-url ${url} ${flags.replace(/\w+\.\w+/g, (name) => world.file(name))}`, {
        env,
      });
    for (const [flags, message, env] of [
      ["--ca-file typo.pem", "no such file"],
      ["--ca-file client.key", "that is a private key"],
      ["--ca-file text.p7b", "openssl pkcs7"],
      ["--ca-file binary.p7b", "openssl pkcs7"],
      ["--ca-file cut.pem", "cut short"],
      ["--ca-file holed.pem", "damaged"],
      ["--client-key client.key", "needs --client-cert"],
      ["--client-cert client.pem", "holds no private key"],
      ["--client-cert client.p12", "openssl pkcs12"],
      ["--client-cert client.pem --client-key stranger.key", "does not belong"],
      ["--client-cert expired.pem --client-key client.key", "expired on"],
      ["--client-cert client.pem --client-key locked.key", "PENTESTCTL_CLIENT_KEY_PASSPHRASE"],
      [
        "--client-cert client.pem --client-key locked.key",
        "does not unlock",
        { PENTESTCTL_CLIENT_KEY_PASSPHRASE: "x" },
      ],
      [
        "--client-cert client.pem",
        "looks like its content",
        { PENTESTCTL_CLIENT_KEY: world.text("client.key") },
      ],
    ]) {
      const result = await run(flags, env);
      expect(result, flags).toMatchObject(refused(message));
      expect(result.stderr).not.toContain(world.text("client.key").split("\n")[1]);
    }
    expect(await world.sh(`pentestctl login --base-url ${url} --ca-file <(cat ca.pem)`)).toMatchObject(
      refused("must be an ordinary file"),
    );
    expect(world.shown).toBeUndefined();
  },
);

testWith(NGINX, "an upload that nginx refuses is told why", async () => {
  const world = await inCompany();
  mkdirSync(world.file("code"));
  for (const [verify, why] of [
    ["on", "wants a client certificate"],
    ["off", "MiB is too large"],
  ]) {
    const storage = at(await startNginx(world, { verify }));
    world.tap.on(
      /uploads\/request/,
      rewrite((slot) => ({ ...slot, signed_url: storage })),
    );
    world.file("code/a.js", verify === "on" ? "a" : `x${randomBytes(1_500_000).toString("hex")}`);
    expect(
      (await world.run(`scans start --source ${world.file("code")} --yes ${world.tlsFlags}`)).stderr,
    ).toContain(why);
  }
});

testWith(
  ["openssl"],
  "an https proxy is trusted through --ca-file, and Node has nothing to warn of",
  async () => {
    const world = await inCompany();
    const port = await strictServer(world);
    const proxy = createServer({ key: world.text("server.key"), cert: world.text("server.pem") }).on(
      "connect",
      (_, socket) => {
        socket.write("HTTP/1.1 200 OK\r\n\r\n");
        pipeline(socket, connect(port, "127.0.0.1"), socket, () => {});
      },
    );
    const line = `pentestctl webhooks list --json --base-url ${at(port, FAR_HOST)} ${world.tlsFlags}`;
    expect(await world.sh(line, { HTTPS_PROXY: at(await listen(proxy)) })).toEqual({
      code: 0,
      stdout: "[]\n",
      stderr: "",
    });
    expect(world.shown).toBe("client");
  },
);
