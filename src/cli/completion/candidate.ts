export type Candidate = [word: string, description: string];

export interface Answer {
  candidates?: Candidate[];
  /** The shell completes a file's name itself. */
  isFile?: boolean;
  /** Work is still under way at the deadline, and may never end. */
  isLate?: boolean;
}

/** No shell reads anything into these characters, so the scripts need not quote what they insert. */
export const isPlain = (word: string): boolean => /^[\w/-][\w.,:/@+=-]*$/.test(word);
