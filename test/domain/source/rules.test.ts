import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { chmodSync, linkSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { testWith } from "../../support/processes.ts";
import { named, pem, refuses, tree, writeFiles, zipOf } from "./trees.ts";

const list = (text) => text.trim().split(/\s+/);
const all = (names, why) => Object.fromEntries(names.map((name) => [name, why]));

const KEYS = list(`
  prod.env STAGE.ENV env env.local env.production.json env-prod local_env app.env.bak prod.env.example a.pem
  A.PEM a.pem~ a.pem_old server.key server.key.old.2 a.p12 a.pfx a.jks a.keystore a.ppk AuthKey_1.p8 a.kdbx id_rsa
  id_rsa.bak ID_ED25519_work deploy_id_ecdsa ssh_host_rsa_key credentials credentials.json credentials.yml.enc
  awsCredentials.csv secrets.yaml secrets.prod.yml secrets.production client_secret_1.apps.example.com.json
  service-account.json serviceAccountKey.json app-firebase-adminsdk-1.json a.tfstate a.tfstate.backup
  a.tfvars a.auto.tfvars.json kubeconfig kubeconfig.yaml prod.kubeconfig a.secret a.token token.json _netrc
  recovered-webhook-1-0123abcd.secret passwords.txt api_keys.json`);

const CODE = list(`
  secrets.ts env.py key.go credentials.rb env.d.ts prod.env.js auth.token.ts id_rsa_test.go kubeconfig.go secrets.tf
  environment.yml envoy.yaml keyboard.json tokens.json secretary.json serviceaccount.yaml secrets.md zip.c
  password_form.xml Dockerfile app/controllers/vendor/payouts_controller.rb secrets/store.ts env/index.ts pods/list.go Vendor/Module.php vendor.js build/make.py`);

describe.each([
  ["in a checkout", true],
  ["outside a checkout", false],
])("%s", (_, checkout) => {
  const rule = (name, body, tools = []) => testWith(checkout ? ["git", ...tools] : tools, name, body);
  const app = (files) => tree({ "main.c": "int main;", ...files }, { checkout });

  rule("hidden files and folders stay, and a folder counts once", async () => {
    const here = app(named([".env", "a/.env.local", ".idea/one", ".idea/two"]));
    expect(await here.uploaded()).toEqual(["main.c"]);
    expect(await here.leftOut()).toEqual(
      all([".env", "a/.env.local", ".idea/", ...(checkout ? [".git/"] : [])], "hidden"),
    );
  });

  rule("keys stay by their names, and source code goes", async () => {
    const here = app(named([...KEYS.map((name, index) => `k${index}/${name}`), ...CODE]));
    expect(await here.uploaded()).toEqual([...CODE, "main.c"].sort());
    expect(Object.values(await here.leftOut()).filter((why) => why === "key")).toHaveLength(KEYS.length);
  });

  rule("a copy of a key stays, whatever made it", async () => {
    const copies = [
      ...["credentials - Copy.json", "credentials - Copy (2)", "passwords - Kopie.txt", "_netrc - Copy"],
      ...["secrets copy.yml", "secrets copy 2.yml", "token (1).json", "env(1).local", "old - secrets.json"],
    ];
    const code = ["main.c", "notes - Copy.txt", "secrets - Copy.ts", "tokens (1).json"];
    const here = app(named([...copies, ...code]));
    expect(await here.uploaded()).toEqual(code);
    expect(await here.leftOut()).toMatchObject(all(copies, "key"));
  });

  rule("keys stay by their first bytes, and code that quotes one goes", async () => {
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    const keys = {
      "a.txt": pem("RSA PRIVATE KEY"),
      "b.js": `\uFEFF\r\n${pem("OPENSSH PRIVATE KEY")}`,
      "c.asc": pem("PGP PRIVATE KEY BLOCK"),
      "d.crt": pem("CERTIFICATE") + pem("PRIVATE KEY"),
      e: Buffer.from(`\uFEFF${pem("ENCRYPTED PRIVATE KEY")}`, "utf16le"),
      "no-mark": Buffer.from(pem("PRIVATE KEY"), "utf16le"),
      f: "PuTTY-User-Key-File-3: ssh-ed25519\n",
      g: "# created: today\nAGE-SECRET-KEY-1NOTAKEY\n",
      "h.json": JSON.stringify({ type: "service_account", private_key_id: "1" }, null, 2),
      "i.der": privateKey.export({ type: "pkcs8", format: "der" }),
      "j.der": privateKey.export({ type: "sec1", format: "der" }),
    };
    const here = app({
      ...keys,
      "public.crt": pem("CERTIFICATE"),
      "quote.py": `KEY = """\n${pem("PRIVATE KEY")}"""`,
      "role.json": '{"type": "service_account"}',
    });
    expect(await here.uploaded()).toEqual(["main.c", "public.crt", "quote.py", "role.json"]);
    expect(await here.leftOut()).toMatchObject(all(Object.keys(keys), "key"));
  });

  rule("dependency folders stay", async () => {
    const folders = list(`
      node_modules/ venv/ a/__pycache__/ bower_components/ ios/Pods/ py311/
      go/vendor/ php/vendor/ rust/vendor/ pip/vendor/ rails/vendor/bundle/`);
    const marks = list(`
      py311/pyvenv.cfg go/vendor/modules.txt php/vendor/autoload.php rust/vendor/serde/.cargo-checksum.json
      pip/vendor/six-1.16.dist-info/RECORD`);
    const own = ["rails/Gemfile", "rails/vendor/assets/a.js"];
    const here = app(named([...folders.map((folder) => `${folder}x.js`), ...marks, ...own]));
    expect(await here.uploaded()).toEqual(["main.c", ...own]);
    expect(await here.leftOut()).toMatchObject(all(folders, "dependency folder"));
  });

  rule("archives stay, by name or by content", async () => {
    const archives = {
      ...named(list("a.zip b.TAR c.tar.gz d.7z e.rar f.jar g.zip.bak")),
      backup: await zipOf({ ".env": "A=1" }),
      "dump.dat": gzipSync("A=1"),
      tape: `${"\0".repeat(257)}ustar\0`,
    };
    const here = app(archives);
    expect(await here.uploaded()).toEqual(["main.c"]);
    expect(await here.leftOut()).toMatchObject(all(Object.keys(archives), "archive"));
  });

  rule("a bare repository stays, since it holds all that was ever committed", async () => {
    const here = app(named(["old/HEAD", "old/objects/ab/cd", "old/refs/heads/main"]));
    expect(await here.uploaded()).toEqual(["main.c"]);
    expect(await here.leftOut()).toMatchObject({ "old/": "archive" });
  });

  rule("links are never followed, though the root may be one", async () => {
    const here = app();
    writeFiles(here.home, { "outside/notes.txt": "private" });
    symlinkSync(join(here.home, "outside/notes.txt"), join(here.root, "file"));
    symlinkSync(join(here.home, "outside"), join(here.root, "folder"), "junction");
    symlinkSync(here.root, join(here.root, "circle"), "junction");
    symlinkSync("nothing", join(here.root, "broken"));
    symlinkSync(here.root, join(here.home, "current"), "junction");
    expect(await here.leftOut()).toMatchObject(all(["file", "folder", "circle", "broken"], "link"));
    expect(await here.uploaded("../current")).toEqual(["main.c"]);
  });

  rule("a hard link goes only if every one of its names does", async () => {
    const here = app(named([".env", "../outside.txt"]));
    linkSync(join(here.root, ".env"), join(here.root, "a.txt"));
    linkSync(join(here.home, "outside.txt"), join(here.root, "b.txt"));
    linkSync(join(here.root, "main.c"), join(here.root, "twin.c"));
    expect(await here.uploaded()).toEqual(["main.c", "twin.c"]);
    expect(await here.leftOut()).toMatchObject(all(["a.txt", "b.txt"], "link"));
  });

  rule("sockets and FIFOs stay", async () => {
    const here = app();
    execFileSync("mkfifo", [join(here.root, "fifo")]);
    const server = createServer().listen(join(here.root, "s"));
    onTestFinished(() => void server.close());
    await once(server, "listening");
    expect(await here.uploaded()).toEqual(["main.c"]);
    expect(await here.leftOut()).toMatchObject(all(["fifo", "s"], "not a file"));
    await refuses(here.survey("fifo"), /neither a folder nor a ZIP file/);
  }, ["mkfifo"]);
});

test.skipIf(process.platform === "win32").each(["a.c", "lib", ".gitignore"])(
  "an unreadable %s is an error",
  async (name) => {
    const here = tree(named(["a.c", "lib/b.c", ".gitignore"]));
    chmodSync(here.home, 0o755);
    chmodSync(join(here.root, name), 0);
    // Root reads everything.
    const isRoot = process.geteuid() === 0;
    if (isRoot) process.seteuid(65534);
    try {
      await refuses(here.survey("", { PATH: "" }), new RegExp(`${name}.*: permission denied`));
    } finally {
      if (isRoot) process.seteuid(0);
      chmodSync(join(here.root, name), 0o700);
    }
  },
);

test.runIf(process.platform === "linux")(
  "a name that no ZIP file can hold is an error, unless it stays",
  async () => {
    await refuses(tree(named(["x\\a.c"])).survey(), /a\.c cannot go into a ZIP file.*holds a backslash/);
    await refuses(tree(named(["c:a.c"])).survey(), /starts like a Windows drive/);
    const here = tree(named(["é 日本\n.c"]));
    writeFileSync(Buffer.concat([Buffer.from(`${here.root}/`), Buffer.from("caf\xe9.txt", "latin1")]), "");
    await refuses(here.survey(), /caf.\.txt cannot go into a ZIP file.*not valid UTF-8/);
    here.write({ ".gitignore": "*.txt" });
    expect(await here.uploaded()).toEqual(["é 日本\n.c"]);
  },
);

test("nothing to upload is an error that says why", async () => {
  await refuses(tree().survey(), /nothing to upload: .*app holds no files/);
  await refuses(
    tree(named([".env", "a.pem", "venv/a.py"])).survey(),
    /\(hidden: .env; key: a.pem; dependency folder: venv\/\)/,
  );
  await refuses(tree().survey("gone"), /cannot read .*gone: no such file or folder/);
});
