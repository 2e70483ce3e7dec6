import { usageError } from "../errors.ts";
import type { Group, Node } from "./command.ts";
import { type Flags, flagName } from "./flags.ts";

const looksLikeFlag = (word: string): boolean => /^(--[a-z]|-[a-z]$)/i.test(word);

/**
 * Reads a command line from left to right, before commander does. commander picks the global flags out from
 * anywhere, so it would take `--note --version` for a wish to see the version, and the `--json` of a
 * program that `sandbox run` starts for ours.
 */
export async function checkWords(argv: string[], tree: Group, globals: Flags): Promise<string[]> {
  let node: Node = tree;
  let flags = globals;
  for (let at = 0; at < argv.length && argv[at] !== "--"; at++) {
    const [word = "", next = ""] = argv.slice(at, at + 2);
    const [key, flag] =
      Object.entries(flags).find(
        ([name, { short, position }]) => !position && (flagName(name) === word || short === word),
      ) ?? [];
    if (key && flag?.value) {
      if (looksLikeFlag(next)) throw swallowed(word, flagName(key), next);
      at++;
    }
    if (word.startsWith("-")) continue;
    if ("children" in node) {
      if (!Object.hasOwn(node.children, word)) break;
      node = node.children[word] as Node;
      if ("load" in node) flags = { ...(await node.load()).default.input, ...globals };
    } else if (Object.values(flags).some(({ verbatim }) => verbatim)) {
      // npm's PowerShell shim drops a `--`, so it must not be needed.
      return argv.toSpliced(at, 0, "--");
    }
  }
  return argv;
}

/** As an unset shell variable leaves it: `--scan $ID --json`. What follows an `=` may be a secret. */
function swallowed(typed: string, name: string, next: string): Error {
  const [follower] = next.split("=");
  return usageError(
    `${typed} needs a value, and ${follower} follows it`,
    `if that is its value, write ${name}=${follower}${follower === next ? "" : "=…"}`,
  );
}
