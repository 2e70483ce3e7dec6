import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { testWith } from "../../support/processes.ts";
import { named, refuses, tree, writeFiles } from "./trees.ts";

const withGit = (name, body) => testWith(["git"], name, body);

describe.each([
  ["in a checkout", { checkout: true }],
  ["outside a checkout", {}],
  ["outside a checkout, without git", { hasGit: false }],
])("%s", (_, options) => {
  withGit("a deeper file has the last word, but not below an ignored folder", async () => {
    const here = tree(
      {
        ".gitignore": "*.log\nout/\n!.env\n!*.pem",
        "a/.gitignore": "!keep.log\n!out/\n/own.c",
        "out/.gitignore": "!x.c",
        ...named([
          "x.log",
          "own.c",
          "out/x.c",
          "a/keep.log",
          "a/own.c",
          "a/out/x.c",
          "a/out/x.log",
          ".env",
          "a.pem",
        ]),
      },
      options,
    );
    expect(await here.uploaded()).toEqual(["a/keep.log", "a/out/x.c", "own.c"]);
    expect(await here.leftOut()).toMatchObject({ "out/": "ignored", "x.log": "ignored" });
  });

  withGit("ignore files are read however they were saved", async () => {
    const utf16 = (text) => Buffer.from(text, "utf16le");
    const text = "é.c\r\nb.c\r\n";
    const here = tree(named(["a.c", "é.c", "b.c"]), options);
    for (const saved of [
      text,
      `\uFEFF${text}`,
      utf16(`\uFEFF${text}`),
      utf16(`\uFEFF${text}`).swap16(),
      Buffer.concat([Buffer.from("# für uns\n", "latin1"), Buffer.from(text)]),
    ]) {
      here.write({ ".gitignore": saved });
      expect(await here.uploaded()).toEqual(["a.c"]);
    }
  });

  withGit("a rule that cannot be decoded is an error", async () => {
    const utf16 = (text) => Buffer.from(text, "utf16le");
    for (const name of [".gitignore", ".pentestctlignore"]) {
      for (const [saved, cause] of [
        [utf16("b.c\r\n"), /line 1 has a NUL byte/],
        [Buffer.concat([Buffer.from("é.c\n"), utf16("b.c\r\n")]), /line 2 has a NUL byte/],
        [Buffer.concat([utf16("\uFEFFé.c\r\n"), Buffer.from("b.c\n")]), /mix UTF-16 and UTF-8/],
        [Buffer.concat([utf16("\uFEFFé.c\r\n"), Buffer.from("ab.c")]), /mix UTF-16 and UTF-8/],
        [
          Buffer.concat([utf16("\uFEFFé.c\r\n"), Buffer.from("b.c\n"), utf16("d.c\r\n")]),
          /mix UTF-16 and UTF-8/,
        ],
      ]) {
        await refuses(tree({ [name]: saved, ...named(["a.c"]) }, options).survey(), cause);
      }
    }
    const latin1 = { ".pentestctlignore": Buffer.from("b.c\né.c\n", "latin1"), ...named(["é.c"]) };
    await refuses(tree(latin1, options).survey(), /\.pentestctlignore.*line 2 is not UTF-8/);
  });

  withGit("a file that git does not read takes nothing back in", async () => {
    const here = tree(
      { ".gitignore": "x", "../rules": "!x\ny", ...named(["a.c", "a/x", "b/x", "b/y"]) },
      options,
    );
    here.write({ "a/.gitignore": Buffer.from("\uFEFF!x", "utf16le") });
    symlinkSync(join(here.home, "rules"), join(here.root, "b/.gitignore"));
    expect(await here.uploaded()).toEqual(["a.c"]);
  });

  withGit("the global file is found in its default place, or by the config", async () => {
    const here = tree(named(["a", "b", "c"]), options);
    writeFiles(here.home, { ".config/git/ignore": "a", "xdg/git/ignore": "b", "my rules": "c" });
    expect(await here.uploaded()).toEqual(["b", "c"]);
    expect(await here.uploaded("", { XDG_CONFIG_HOME: join(here.home, "xdg") })).toEqual(["a", "c"]);
    if (options.hasGit === false) return;
    writeFiles(here.home, {
      ".gitconfig": "[include]\n\tpath = more\n",
      more: '[Core]\r\n\texcludesFile = "~/my rules" ; mine\r\n',
    });
    expect(await here.uploaded()).toEqual(["a", "b"]);
    writeFiles(here.home, { more: "[core] excludesfile = /dev/null" });
    expect(await here.uploaded()).toEqual(["a", "b", "c"]);
  });

  withGit("an ignore file that cannot be read is an error", async () => {
    const here = tree(named(["a.c", "a/.gitignore/x"]), options);
    await refuses(here.survey(), /cannot tell which files are ignored.*\.gitignore.*it is a folder/);
    symlinkSync("nothing", join(here.root, ".gitignore"));
    await refuses(here.survey(), /\.gitignore.*a link to nothing/);
  });
});

describe("in a checkout", () => {
  const checkout = (files) => tree(files, { checkout: true });

  withGit("a subfolder is under the rules above it, up to the checkout's root", async () => {
    const here = checkout({
      "../.gitignore": "*.c",
      ".gitignore": "/a/b/one\nout/",
      "a/.gitignore": "two",
      ".git/info/exclude": "a/b/three",
      ...named(["a/b/one", "a/b/two", "a/b/three", "a/b/x.c", "out/deep/x.c"]),
    });
    mkdirSync(join(here.root, "a/b/.git"));
    expect(await here.uploaded("a/b")).toEqual(["x.c"]);
    await refuses(here.survey("out/deep"), /nothing to upload: .*ignored: x.c/);
    expect(await here.uploaded("out/deep", {}, { include: ["*"] })).toEqual(["x.c"]);
  });

  withGit("a file that is tracked although ignored stays", async () => {
    const here = checkout({ ".gitignore": "local.json", ...named(["a.c", "local.json"]) });
    here.git("add", "-f", ".");
    expect(await here.uploaded()).toEqual(["a.c"]);
    expect((await here.survey()).leftOut).toContainEqual({
      path: "local.json",
      why: "ignored",
      isTracked: true,
    });
  });

  withGit("core.ignoreCase decides on letter case", async () => {
    const here = checkout({ ".gitignore": "*.log", ...named(["a.c", "X.LOG"]) });
    here.git("config", "core.ignoreCase", "false");
    expect(await here.uploaded()).toEqual(["X.LOG", "a.c"]);
    here.git("config", "core.ignoreCase", "yes");
    expect(await here.uploaded()).toEqual(["a.c"]);
  });

  withGit("a linked worktree shares info/exclude", async () => {
    const here = checkout({ ".git/info/exclude": "mine" });
    here.git("commit", "--allow-empty", "-m", "a");
    here.git("worktree", "add", "../other");
    here.write(named(["../other/a.c", "../other/mine"]));
    expect(await here.uploaded("../other")).toEqual(["a.c"]);
  });

  withGit("a submodule has rules of its own, besides the outer ones", async () => {
    const here = checkout({
      ".gitignore": "outer",
      ...named(["sub/a.c", "sub/inner", "sub/outer", "inner"]),
    });
    mkdirSync(join(here.root, ".git/modules"));
    here.git("init", "--separate-git-dir", ".git/modules/sub", "sub");
    rmSync(join(here.root, "sub/.git"));
    here.write({ "sub/.git": "gitdir: ../.git/modules/sub\n", ".git/modules/sub/info/exclude": "inner" });
    expect(await here.uploaded()).toEqual(["inner", "sub/a.c"]);
    expect(await here.uploaded("sub")).toEqual(["a.c", "outer"]);
  });
});

withGit(
  "the rules hold in a checkout of another user, and a config that git cannot read is an error",
  async () => {
    const here = tree(
      { ".gitignore": "one", "../rules": "two", ...named(["a.c", "one", "two"]) },
      { checkout: true },
    );
    here.git("config", "core.excludesFile", "../rules");
    expect(await here.uploaded("", { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" })).toEqual(["a.c"]);
    expect(await here.uploaded("", { GIT_DIR: here.home, GIT_CONFIG: join(here.home, "none") })).toEqual([
      "a.c",
    ]);
    writeFiles(here.home, { ".gitconfig": "[broken" });
    await refuses(here.survey(), /git cannot read the checkout .*bad config/);
  },
);

withGit("a conditional include is followed, and without git nothing goes", async () => {
  const here = tree(named(["a.c", "one"]), { checkout: true });
  writeFiles(here.home, {
    ".gitconfig": '[includeIf "gitdir:app/"]\npath = work',
    work: "[core]\nexcludesFile = ~/rules",
    rules: "one",
  });
  expect(await here.uploaded()).toEqual(["a.c"]);
  await refuses(here.survey("", { PATH: "" }), /is a git checkout, and git is not on the PATH/);
});

withGit("no program that a repository's config names is run", async () => {
  const here = tree(named(["a.c"]), { checkout: true });
  for (const key of ["core.fsmonitor", "core.pager", "pager.config"]) {
    here.git("config", key, `touch '${join(here.home, "ran")}'`);
  }
  await here.uploaded();
  expect(existsSync(join(here.home, "ran"))).toBe(false);
});

testWith(["mkfifo"], "a FIFO in place of an ignore file does not hang the run", async () => {
  const here = tree(named(["a.c"]));
  execFileSync("mkfifo", [join(here.root, ".gitignore")]);
  await refuses(here.survey(), /not a regular file/);
});

test("outside a checkout, the folders above have no say", async () => {
  expect(await tree({ "../.gitignore": "*", "a.c": "" }).uploaded()).toEqual(["a.c"]);
});

withGit("what goes is what git does not ignore", async () => {
  const folders = ["", "a/", "b c/", "a/a/", "a/[d]/", "a/a/é/"];
  const names = ["x", "y.c", "Z.C", "é.c", "#h", "!n"];
  const part = fc.constantFrom(
    ...["a", "a", "A", "b c", "x", "y.c", "é", "*", "*", "**", "*.c", "?", "?.c", "??.c", "[a-x]", "[!a]*"],
    ...["\\[d]", "\\#h", "#h", "\\!n", "z.*", "a*", "x "],
  );
  const maybe = (text) => fc.constantFrom("", "", text);
  const line = fc
    .tuple(maybe("!"), maybe("/"), fc.array(part, { minLength: 1, maxLength: 3 }), maybe("/"))
    .map(([not, start, parts, end]) => `${not}${start}${parts.join("/")}${end}`);
  const text = fc.array(line, { maxLength: 4 }).map((lines) => lines.join("\n"));
  const places = ["../.config/git/ignore", ".git/info/exclude", ...folders.map((at) => `${at}.gitignore`)];
  const here = tree(named(folders.flatMap((at) => names.map((name) => at + name))), { checkout: true });
  const rules = fc.record(Object.fromEntries(places.map((place) => [place, text])));
  await fc.assert(
    fc.asyncProperty(rules, fc.boolean(), fc.constantFrom("", "", "a/"), async (files, ignoreCase, below) => {
      here.write({
        ...files,
        ".git/config": `[core]\nignoreCase = ${ignoreCase}\nprecomposeUnicode = true\n`,
      });
      const expected = here
        .git("-C", below, "ls-files", "-z", "--others", "--exclude-standard")
        .split("\0")
        .filter((path) => path && !path.endsWith(".gitignore"));
      if (expected.length === 0) return await refuses(here.survey(below), /nothing to upload/);
      expect((await here.survey(below)).files.map(({ path }) => path)).toEqual(expected.sort());
    }),
    { numRuns: 40 },
  );
});
