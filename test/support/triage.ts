import { stripVTControlCharacters } from "node:util";
import { until } from "./world.ts";

export const ESC = "\x1b";

/** Starts `triage` in this process, on a stream that stands for a terminal, and waits until the queue is read. */
export async function openTriage(
  world,
  flags = "",
  { width = 100, height = 30, env, cwd, waits = true } = {},
) {
  const run = world.start(`triage ${flags}`, { terminal: width, rows: height, keys: true, env, cwd });
  let hasEnded = false;
  run.done.then(() => {
    hasEnded = true;
  });
  /** With their colours. Each line is drawn whole, after the code that goes to its row. */
  const lines = () => {
    const rows = [];
    for (const part of run.stdout
      .split(`${ESC}[?2004l`)[0]
      .split(new RegExp(`${ESC}\\[(?=\\d+;1H)`))
      .slice(1))
      rows[Number.parseInt(part, 10) - 1] = part.slice(part.indexOf("2K") + 2);
    return rows;
  };
  const text = () => stripVTControlCharacters(lines().join("\n"));
  const shows = (pattern) =>
    until(() => text().match(pattern) ?? hasEnded).then(
      (match) => {
        if (match === true) throw new Error(`it ended before ${pattern}: ${run.stderr}`);
        return match;
      },
      () => {
        throw new Error(`${pattern} never appeared on:\n${text()}`);
      },
    );
  const press = async (keys, pattern) => {
    await run.answer("", keys);
    return pattern && shows(pattern);
  };
  /** Resolves as a run does. `summary` is what stdout has after the screen. */
  const quit = async (key = "q") => {
    await press(key);
    const result = await run.done;
    return Object.assign(result, { summary: result.stdout.split(`${ESC}[?1049l`).at(-1) });
  };
  if (waits) await until(() => hasEnded || /^\d+ open/.test(text()));
  return { run, lines, text, shows, press, quit, saved: () => until(() => !text().includes("saving…")) };
}
