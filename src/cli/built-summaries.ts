/**
 * Each command's summary, by its name. The build fills this in from the declarations, so that listing commands
 * does not start their code. Run from source, it is empty and they are loaded.
 */
const BUILT_SUMMARIES: Record<string, string> = {};

export default BUILT_SUMMARIES;
