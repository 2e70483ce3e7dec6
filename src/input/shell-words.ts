const WORD = /(?:\\[ '"]|'[^']*'?|"[^"]*"?|[^\s'"])+/g;
const QUOTED = /\\([ '"])|'([^']*)'?|"([^"]*)"?/g;

/**
 * The words of a command line, which may stop inside a quote. Nothing is expanded, and a backslash escapes
 * only a blank or a quote, so that a Windows path stays whole.
 */
export function shellWords(line: string): string[] {
  return (line.match(WORD) ?? []).map((word) => word.replace(QUOTED, "$1$2$3"));
}
