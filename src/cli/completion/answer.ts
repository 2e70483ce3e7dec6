import { shellWords } from "../../input/shell-words.ts";
import type { System } from "../../system.ts";
import { type Group, isGroup, outlineOf } from "../group.ts";
import { TOPICS } from "../help/topics.ts";
import { type Flag, flagName } from "../input.ts";
import { findFlag, type Reading, readWords } from "../words.ts";
import { type Candidate, isPlain } from "./candidate.ts";

/**
 * The hidden command behind every script in `completions/`. It reads the line up to the cursor from COMP_LINE,
 * which no shell's quoting can garble. It prints `files`, or `words` and then a line for each: the whole word,
 * a tab and its description. It never fails.
 */
export async function answerTab(system: System, tree: Group): Promise<void> {
  const run = { isLate: false };
  const found = await candidatesFor(system, tree, run).catch(() => []);
  const lines = found === "files" ? [found] : ["words", ...found.map((candidate) => candidate.join("\t"))];
  system.show(() => `${lines.join("\n")}\n`);
  if (run.isLate) system.abandon();
}

async function candidatesFor(
  system: System,
  tree: Group,
  run: { isLate: boolean },
): Promise<Candidate[] | "files"> {
  // The mark keeps the word under the cursor from being empty.
  const all = shellWords(`${system.env.COMP_LINE ?? ""}_`);
  const words = all.slice(all.findIndex((word) => !/^\w+=/.test(word)) + 1);
  const current = words.pop()?.slice(0, -1) ?? "";
  const reading = await readWords(words, tree);
  const matching = (candidates: Candidate[], lead = ""): Candidate[] =>
    candidates
      .map(([word, description]): Candidate => [lead + word, description])
      .filter(([word]) => word.startsWith(current) && isPlain(word));

  const { flags, next = "", hasEndedFlags } = reading;
  const isValue = flags[next] && !flags[next].isArgument;
  const isFlag = current.startsWith("-") && !isValue && !hasEndedFlags;
  const [attached = "", name = ""] = (isFlag && /^(--[^=]+)=/.exec(current)) || [];
  if (isFlag && !attached) return matching(flagNames(reading));
  const flag = flags[attached ? (findFlag(flags, name) ?? "") : next];
  if (!flag) return attached ? [] : matching(await commandNames(reading));

  const { completes = flag.choices ?? [] } = flag;
  if (completes === "file") return "files";
  if (completes === "command") {
    return matching(await commandNames(await readWords(reading.typed[next] ?? [], tree)));
  }
  const lead = leadOf(current, attached, flag);
  if (typeof completes !== "string" && "length" in completes)
    return matching(
      completes.map((word) => [word, ""]),
      lead,
    );

  const { liveCandidates } = await import("./live.ts");
  const { candidates, isLate } = await liveCandidates(system, reading, completes, current.slice(lead.length));
  run.isLate = isLate;
  return matching(candidates, lead);
}

/** The part of the word that stays: `--flag=`, and the earlier items of a list. */
function leadOf(current: string, attached: string, { isList }: Flag<unknown>): string {
  return (isList && current.slice(0, current.lastIndexOf(",") + 1)) || attached;
}

function flagNames({ flags, path }: Reading): Candidate[] {
  return Object.entries(flags)
    .filter(([key, { isArgument }]) => !isArgument && (key !== "version" || !path))
    .map(([key, { help }]) => [flagName(key), help]);
}

async function commandNames({ node, path, typed, strays }: Reading): Promise<Candidate[]> {
  if (!isGroup(node) || strays.length > 0) return [];
  const extras = typed.help ? TOPICS : { help: { summary: "Explain a command or a topic" } };
  const others = path ? [] : Object.entries(extras).map(([name, { summary }]) => ({ name, summary }));
  return [...(await outlineOf(node, path)), ...others].map(({ name, summary }) => [name, summary]);
}
