type Spelling = (path: string) => string;

/**
 * Release 0.2.0 hashed a path into a baseline file as the platform had spelled it, without normalising it. A hash
 * cannot be converted, so a finding is also hashed in each of these spellings.
 */
export const unnormalizedPathSpellings = (normalize: Spelling): Spelling[] => [
  (path) => path,
  (path) => `./${normalize(path)}`,
  (path) => normalize(path).replaceAll("/", "\\"),
];
