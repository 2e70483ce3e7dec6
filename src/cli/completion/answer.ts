import { shellWords } from "../../input/shell-words.ts";
import type { System } from "../../system.ts";
import { type Group, isGroup, outlineOf } from "../group.ts";
import { TOPICS } from "../help/topics.ts";
import { type Flag, longNames } from "../input.ts";
import { findFlag, type Reading, readWords } from "../words.ts";
import { type Answer, type Candidate, isPlain } from "./candidate.ts";

/**
 * The hidden command behind every script in `completions/`. It reads the line up to the cursor from COMP_LINE,
 * which no shell's quoting can garble. It prints `files`, or `words` and then a line for each: the whole word,
 * a tab and its description. It never fails.
 */
export async function answerTab(system: System, tree: Group): Promise<void> {
  const { candidates = [], isFile, isLate } = await answerFor(system, tree).catch((): Answer => ({}));
  const lines = isFile ? ["files"] : ["words", ...candidates.map((candidate) => candidate.join("\t"))];
  system.show(() => `${lines.join("\n")}\n`);
  if (isLate) system.abandon();
}

async function answerFor(system: System, tree: Group): Promise<Answer> {
  const { words, current, isRedirect } = readLine(system.env.COMP_LINE ?? "");
  if (isRedirect) return { isFile: true };
  const reading = await readWords(words, tree);
  const { flags, next = "", hasEndedFlags } = reading;
  const isValue = flags[next] && !flags[next].isArgument;
  const isFlag = current.startsWith("-") && !isValue && !hasEndedFlags;
  const [attached = "", name = ""] = (isFlag && /^(--[^=]+)=/.exec(current)) || [];
  const key = attached ? (findFlag(flags, name) ?? "") : next;
  const flag = flags[key];
  const lead = flag ? leadOf(current, attached, flag) : "";

  const find = async (): Promise<Answer> => {
    if (isFlag && !attached) return { candidates: flagNames(reading) };
    if (!flag) return { candidates: await commandNames(reading) };
    const { completes = flag.choices ?? [] } = flag;
    if (completes === "file") return { isFile: true };
    if (completes === "command")
      return { candidates: await commandNames(await readWords(reading.typed[key] ?? [], tree)) };
    if (typeof completes === "function") return { candidates: await completes(current.slice(lead.length)) };
    if (typeof completes !== "string" && "length" in completes)
      return { candidates: completes.map((word) => [word, ""]) };
    return (await import("./live.ts")).liveCandidates(system, reading, completes, current.slice(lead.length));
  };
  const answer = await find();
  const earlier = lead.slice(attached.length).split(",");
  const candidates = answer.candidates
    ?.filter(([word]) => !earlier.includes(word))
    .map(([word, description]): Candidate => [lead + word, description])
    .filter(([word]) => word.startsWith(current) && isPlain(word));
  return { ...answer, candidates };
}

/** The words between the program's name and the word under the cursor, without redirections. */
function readLine(line: string): { words: string[]; current: string; isRedirect: boolean } {
  // The mark keeps the word under the cursor from being empty.
  const all = shellWords(`${line}_`);
  const typed = all.slice(all.findIndex((word) => !/^\w+=/.test(word)) + 1);
  const isRedirect = (at: number): boolean =>
    /^[\d&]?[<>]/.test(typed[at] ?? "") || /^[\d&]?[<>]+$/.test(typed[at - 1] ?? "");
  const words = typed.slice(0, -1).filter((_, at) => !isRedirect(at));
  return { words, current: typed.at(-1)?.slice(0, -1) ?? "", isRedirect: isRedirect(typed.length - 1) };
}

/** The part of the word that stays: `--flag=`, and the earlier items of a list. */
function leadOf(current: string, attached: string, { isList }: Flag<unknown>): string {
  return (isList && current.slice(0, current.lastIndexOf(",") + 1)) || attached;
}

function flagNames({ flags, path }: Reading): Candidate[] {
  return Object.entries(flags)
    .filter(([key]) => key !== "version" || !path)
    .flatMap(([key, flag]) => longNames(key, flag).map((name): Candidate => [name, flag.help]));
}

async function commandNames({ node, path, typed, strays }: Reading): Promise<Candidate[]> {
  if (!isGroup(node) || strays.length > 0) return [];
  const extras = typed.help ? TOPICS : { help: { summary: "Explain a command or a topic" } };
  const others = path ? [] : Object.entries(extras).map(([name, { summary }]) => ({ name, summary }));
  return [...(await outlineOf(node, path)), ...others].map(({ name, summary }) => [name, summary]);
}
