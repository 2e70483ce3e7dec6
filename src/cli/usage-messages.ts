import type { Group } from "./command.ts";

/** What people type from habit → what it is called here. */
const ELSEWHERE = new Map([
  ["auth", "login, logout and whoami"],
  ["findings", "vulns"],
  ["vulnerabilities", "vulns"],
  ["pentests", "scans"],
  ["listen", "webhooks listen"],
  ["trigger", "webhooks trigger"],
  ["version", "--version"],
]);

/** The parser's complaint in our words, with what the user most likely meant. */
export function reword(
  { code, message }: { code: string; message: string },
  path: string,
  argv: string[],
  tree: Group,
): string {
  if (code === "commander.help") {
    return `${`pentestctl ${path}`.trim()} needs a command: ${childrenOf(tree, path).join(", ")}`;
  }
  const text = message
    .replace(/^error: /, "")
    .replace(/\n\(Did you mean (.*)\)/, "; did you mean $1")
    // The value of a flag that does not exist, such as `--token=…`, may be a secret.
    .replace(/^(unknown option '-[^=']*)=.*'/s, "$1'");
  const typed = code === "commander.unknownCommand" && !path && text.split("'")[1];
  if (typed && ELSEWHERE.has(typed)) {
    return `unknown command '${typed}'; here that is ${ELSEWHERE.get(typed)}`;
  }
  if (code !== "commander.excessArguments") return text;
  if (argv.includes("--events")) return `${text} Did the shell expand a *? Quote it: '*'`;
  return argv.includes("--json")
    ? `${text} --json takes no fields; pick them with --jq`
    : `${text} Quote a value that has a blank in it.`;
}

function childrenOf(tree: Group, path: string): string[] {
  const node = path ? tree.children[path] : tree;
  return node && "children" in node ? Object.keys(node.children) : [];
}
