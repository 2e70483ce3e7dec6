export type Tone = "good" | "warn" | "bad" | "severe" | "accent" | "muted" | "strong" | "chosen";
export type Paint = (tone: Tone | undefined, text: string) => string;

export const plain: Paint = (_, text) => text;

export async function loadColours(): Promise<Paint> {
  const chalk = new (await import("chalk")).Chalk({ level: 1 });
  const styles = {
    good: chalk.green,
    warn: chalk.yellow,
    bad: chalk.red,
    severe: chalk.red.bold,
    accent: chalk.cyan,
    muted: chalk.dim,
    strong: chalk.bold,
    chosen: chalk.inverse,
  };
  return (tone, text) => (tone ? styles[tone](text) : text);
}

const WORDS: Record<string, Tone> = {
  critical: "severe",
  high: "bad",
  medium: "warn",
  ...toned(
    "good",
    "accepted active completed create created deleted delivered fixed healthy pass passed posted resent rotated sent succeeded verified",
  ),
  ...toned("accent", "in_progress low posting running sending started update updated"),
  ...toned("warn", "expiring pending unknown unverified warn"),
  ...toned(
    "bad",
    "delete error expired fail failed failing new refused request_changes secret_lost standing",
  ),
  ...toned(
    "muted",
    "canceled cancelled disabled gone ignored keep kept not_affected paused repeated revoked skip skipped snoozed stopped",
  ),
};

function toned(tone: Tone, words: string): Record<string, Tone> {
  return Object.fromEntries(words.split(" ").map((word) => [word, tone]));
}

/** The colour of a severity, status or outcome. A word that we have never seen gets none. */
export function toneOf(word: string): Tone | undefined {
  return Object.hasOwn(WORDS, word) ? WORDS[word] : undefined;
}
