import assert from "node:assert/strict";
import { isInstalled, report, sideBySide, TOOL, times } from "./measure.mjs";
import { ROUNDS } from "./startup.mjs";

/** @type {(argv: string[]) => string[]} */
const atTerminal = (argv) => {
  const line = argv.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  return ["script", "--quiet", "--return", "--command", `stty cols 100; exec ${line}`, "/dev/null"];
};

/**
 * In a pipe a table takes the width that it needs. At a terminal it is also fitted and coloured.
 * @param {string} url
 */
export async function tables(url) {
  const lists = [
    { what: "a table of 20 / JSON", rows: 20, other: "json", rounds: ROUNDS, atMost: 1.4 },
    { what: "a table of 10,000 / CSV", rows: 10_000, other: "csv", rounds: 7, atMost: 2 },
    {
      what: "a table of 10,000 of varied widths / CSV",
      rows: 10_000,
      other: "csv",
      rounds: 7,
      atMost: 2,
      flags: ["--search", "varied"],
    },
  ];
  for (const { what, rows, other, rounds, atMost, flags = [] } of lists) {
    const list = [...TOOL, "vulns", "list", "--all", ...flags, "--base-url", `${url}/0/${rows}`, "--format"];
    const hasTerminal = process.platform === "linux" && isInstalled("script");
    const { table, plain, fitted, shown } = await sideBySide(rounds, {
      table: { argv: [...list, "table"] },
      plain: { argv: [...list, other] },
      fitted: hasTerminal && { argv: atTerminal([...list, "table"]), env: { TERM: "xterm" } },
      shown: hasTerminal && { argv: atTerminal([...list, other]), env: { TERM: "xterm" } },
    });
    assert.equal(table.stdout.match(/SQL injection/g)?.length, rows);
    report(what, table.ms / plain.ms, { atMost, note: times(table, plain) });
    report("  the same at a terminal", fitted.ms / shown.ms, { atMost, note: times(fitted, shown) });
  }
}
