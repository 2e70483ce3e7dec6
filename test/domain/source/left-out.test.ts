import { execFile } from "node:child_process";
import { readFileSync, utimesSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { testWith } from "../../support/processes.ts";
import { refused } from "../../support/refused.ts";
import { actThenDrop } from "../../support/servers.ts";
import { BIN, signedIn } from "../../support/world.ts";
import { FLAWED, sourceWorld } from "./checkouts.ts";
import { named, tree } from "./trees.ts";

const withGit = (name, body) => testWith(["git"], name, body);

async function leftOut(world, name, flags = "", more = {}) {
  const line = `scans start --source ${world.file(name)} --dry-run --left-out --json ${flags}`;
  return Object.fromEntries((await world.ok(line, more)).json.map(({ path, why }) => [path, why]));
}

test.each([".strixignore", ".pentestctlignore"])(
  "what %s names stays, however it was saved",
  async (name) => {
    const here = tree(named(["a.c", "private/b.c", "lib/old/c.c"]));
    const text = "private/\r\nlib/old\r\n";
    for (const saved of [
      text,
      `\uFEFF${text}`,
      Buffer.from(`\uFEFF${text}`, "utf16le"),
      "# ours\r\r  Private/ \r./lib/old/",
      "private\\\nlib\\old\\*",
    ]) {
      here.write({ [name]: saved });
      expect(await here.uploaded("", {}, { include: ["private"] })).toEqual(["a.c"]);
    }
  },
);

withGit("a .gitignore that git cannot read holds for a folder with tracked files too", async () => {
  const files = { ".gitignore": Buffer.from("\uFEFFprivate/", "utf16le"), ...named(["a.c", "private/b.c"]) };
  const here = tree(files, { checkout: true });
  here.commit();
  expect(await here.uploaded()).toEqual(["a.c"]);
});

withGit("an exclusion above the uploaded folder holds too", async () => {
  const files = {
    ".pentestctlignore": "/api/private\nold",
    ...named(["api/a.c", "api/private/b.c", "old/c.c"]),
  };
  const here = tree(files, { checkout: true });
  expect(await here.uploaded("api")).toEqual(["a.c"]);
  await expect(here.survey("old")).rejects.toThrow("excluded: c.c");
});

test("--exclude takes a pattern, a list, or a path from the working folder", async () => {
  const world = await sourceWorld();
  world.write("app", named(["a.c", "docs/b.md", "test/c.c"]));
  for (const flags of [
    "docs --exclude test/",
    "docs,test",
    "./docs --exclude app/test",
    `Docs --exclude ${world.file("app/test")}`,
  ])
    expect(await leftOut(world, "app", `--exclude ${flags}`)).toEqual({
      "docs/": "excluded",
      "test/": "excluded",
    });
});

const PRIVY = named([
  "a.py",
  "package.json",
  "privy/b.c",
  "src/drafts/c.c",
  "notes-2026.txt",
  "test/d.c",
  ".env",
]);

test.each([
  ["privvy", "privy/"],
  ["pirvy/", "privy/"],
  ["./Privvy", "privy/"],
  ["app/privvy", "privy/"],
  ["test,privvy", "privy/"],
  ["privvy/*.c", "privy/b.c"],
  ["**/draft", "src/drafts/"],
  ["scr/drafts", "src/drafts/"],
  ["nots-*", "notes-2026.txt"],
  ["notes-2026.tx", "notes-2026.txt"],
])("--exclude %s is exit 2 as a near miss of %s, and nothing is sent", async (pattern, path) => {
  const world = await sourceWorld();
  world.write("app", PRIVY);
  const { code, stderr } = await world.run(`scans start --source app --yes --exclude ${pattern}`);
  expect([code, world.writes()]).toEqual([2, []]);
  expect(stderr).toContain(`matches nothing, and ${path} would be uploaded`);
});

test.each([
  "coverage",
  "arc",
  ".test",
  "*.pyc",
  "package-lock.json",
  ".venv",
  "tests --exclude test",
  "lib/privvy",
])("--exclude %s only warns, since it is close to nothing that is uploaded", async (flags) => {
  const world = await sourceWorld();
  world.write("app", PRIVY);
  const { stderr } = await world.ok(`scans start --source app --yes --exclude ${flags}`);
  expect(stderr).toContain(`warning: --exclude ${flags.split(" ")[0]} matches nothing in app`);
});

withGit(
  "--include brings back hidden, ignored and dependency files, and never a key or git's data",
  async () => {
    const wanted = [".github/workflows/ci.yml", "node_modules/fork/a.js", "out/b.js"];
    const others = [
      ".github/notes",
      ".github/workflows/.env",
      "node_modules/other/c.js",
      ".ssh/config",
      "out/a.pem",
    ];
    const here = tree(
      { ".gitignore": "out\nnode_modules", ...named(["z.c", ...wanted, ...others]) },
      { checkout: true },
    );
    const including = (...include) => here.uploaded("", {}, { include });
    expect(await including(".github/**/*.yml", "node_modules/fork", "out")).toEqual([...wanted, "z.c"]);
    expect(await including(".ssh/config", ".git/config")).toEqual(["z.c"]);
    expect(await including("**/*")).toEqual(await including("*"));
    expect(await including("*.js")).toEqual(["z.c"]);
    expect(await including("*")).toEqual(
      [".github/notes", ".gitignore", ...wanted, "node_modules/other/c.js", "z.c"].sort(),
    );
  },
);

test("pentestctl's own reports, exports and baselines stay, and most are known on any machine", async () => {
  const world = await sourceWorld({ plan: "enterprise" });
  world.write("app", { "a.c": "a" });
  const at = (name) => world.file(`app/${name}`);
  const scan = "scan_c104e751";
  await world.run(
    `scans wait ${scan} --fail-on low --report junit=${at("1")} --report markdown=${at("2.md")} --report json=${at("3")}`,
  );
  await world.run(`vulns check --fail-on low --report json=${at("4")}`);
  const known = {
    "5.html": "vulns report",
    "6.md": "vulns report",
    7: `scans sarif ${scan}`,
    8: `scans baseline ${scan}`,
    9: "audit export",
    10: "audit export --as ndjson",
    11: "audit export --as splunk",
  };
  const savedHere = {
    12: `scans traffic ${scan}`,
    "13.pdf": `scans report ${scan} --yes`,
    "14.yaml": "webhooks export",
  };
  for (const [name, line] of Object.entries({ ...known, ...savedHere }))
    await world.ok(`${line} --output ${at(name)}`);

  expect(Object.values(await leftOut(world, "app"))).toEqual(Array(14).fill("pentestctl's own file"));
  expect(Object.keys(await leftOut(world, "app", "", world.elsewhere()))).toHaveLength(11);
  utimesSync(at("14.yaml"), 1, 1);
  expect(await leftOut(world, "app")).not.toHaveProperty(["14.yaml"]);
});

withGit("what a submodule tracks goes, whatever the outer rules ignore", async () => {
  const world = await sourceWorld();
  const inner = world.checkout("rules", named(["build/rules.js"]));
  world.checkout("shop", { ".gitignore": "build/", ...named(["a.js", "build/out.js"]) });
  world.git("shop", "submodule", "add", inner, "rules");
  world.git("shop", "submodule", "add", "-f", inner, "build/lib");
  world.write("shop", named(["rules/build/untracked.js"]));
  await world.gate("shop");
  expect(Object.keys(await world.sent())).toEqual([
    "a.js",
    "build/lib/build/rules.js",
    "rules/build/rules.js",
  ]);
});

withGit(
  "missing code is named, and stops a gate before anything is bought unless it is excluded",
  async () => {
    const world = await sourceWorld();
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 9\n`;
    const files = { "openapi.json": pointer, ...named(["api/a.js", "billing/b.js", ".github/ci.yml"]) };
    world.checkout("upstream", files);
    world.git("upstream", "submodule", "add", world.checkout("rules"), "rules");
    world.commit("upstream");
    world.git("", "clone", "-q", "upstream", "shop");
    world.write("shop", { ".env": "A=1", "rules/.DS_Store": "" });

    expect(await world.gate("shop")).toMatchObject(refused("rules/ (submodule not fetched)"));
    world.git("shop", "sparse-checkout", "set", "api");
    expect(await world.gate("shop", "--exclude rules")).toMatchObject(
      refused("billing/b.js (not in the sparse checkout)"),
    );
    expect(await leftOut(world, "shop")).toMatchObject({
      "billing/b.js": "not in the sparse checkout",
      "openapi.json": "Git LFS pointer",
      "rules/": "submodule not fetched",
    });
    expect(world.writes()).toEqual([]);

    const { code, json } = await world.gate(
      "shop",
      "--exclude rules --exclude billing --focus sandbox:clean",
    );
    expect([code, json.left_out]).toEqual([
      0,
      [
        { path: ".github/ci.yml", why: "hidden" },
        { path: ".gitmodules", why: "hidden" },
        { path: "billing/b.js", why: "excluded" },
        { path: "openapi.json", why: "Git LFS pointer" },
        { path: "rules/", why: "excluded" },
      ],
    ]);
    expect((await world.gate("shop/api", "--focus sandbox:clean")).json).toMatchObject({
      passed: true,
      left_out: [],
    });
    expect((await world.ok(`scans start --source ${world.file("shop")} --yes`)).stderr).toContain(
      "(submodule not fetched): rules/",
    );
  },
);

testWith(["bash", "tee"], "a run whose own log is in the tree goes through", async () => {
  const world = await sourceWorld();
  world.write("app", FLAWED);
  const line = `set -o pipefail; "${process.execPath}" "${BIN}" scans start --source . --yes 2>&1 | tee scan.log`;
  await promisify(execFile)("bash", ["-c", line], { cwd: world.file("app"), env: world.env });
  expect([world.bought(), readFileSync(world.file("app/scan.log"), "utf8")]).toEqual([
    1,
    expect.stringContaining("Started"),
  ]);
});

test("the project file of the uploaded folder holds, and two projects must agree", async () => {
  const world = await sourceWorld();
  const project = (name, settings) =>
    world.write(name, { ".pentestctl.json": JSON.stringify(settings), "a.js": "a" });
  project("other", { workspace: "org_elsewhere" });
  project("locked", { "read-only": true });
  project("here", { workspace: "org_acme" });
  expect((await world.gate("other")).code).toBe(4);
  expect((await world.gate("locked")).stderr).toContain("read-only");
  expect(await world.gate("here", "", { cwd: world.file("other") })).toMatchObject({
    code: 4,
    error: { code: "project_conflict" },
  });
  expect(world.writes()).toEqual([]);
  expect((await world.gate("here")).code).toBe(3);
});

test("a storage that says 409 inside a 400 has the upload whose answer was lost", async () => {
  const world = await sourceWorld();
  world.write("app", FLAWED);
  world.tap.on(/^PUT/, { status: 400, json: { statusCode: "409", error: "Duplicate" } });
  world.tap.on(/^PUT/, actThenDrop, 1);
  expect([(await world.gate("app")).code, world.tap.seen(/^(PUT|DELETE)/).length]).toEqual([3, 2]);
});

withGit("from a default login, one command gates a checkout", async () => {
  const world = await signedIn({ login: "" });
  const { root } = tree(FLAWED, { checkout: true });
  expect((await world.run(`scans start --source ${root} --yes --fail-on high`)).code).toBe(3);
});
