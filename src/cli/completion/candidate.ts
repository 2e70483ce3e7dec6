export type Candidate = [word: string, description: string];

/** No shell reads anything into these characters, so the scripts need not quote what they insert. */
export const isPlain = (word: string): boolean => /^[\w-][\w.,:/@+=-]*$/.test(word);
