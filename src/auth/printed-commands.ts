import type { StoredAccount } from "./accounts.ts";

/** Quotes a word of a printed command if a shell would read anything into it. */
export function shellWord(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  return process.platform === "win32"
    ? `"${word.replaceAll('"', '""')}"`
    : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A command to print, which reaches the account in use wherever it is pasted. */
export function commandLine(stored: StoredAccount | undefined, ...words: string[]): string {
  const account = stored?.needsNaming ? ["--account", stored.name] : [];
  return ["pentestctl", ...words, ...account].map(shellWord).join(" ");
}

/** The `login` that signs this account in again as it is now, but for `flags`. */
export function loginCommand(stored: StoredAccount, ...flags: string[]): string {
  const { kind, workspace, storage } = stored.signIn;
  const how = kind === "token" ? ["--with-token"] : workspace ? ["--workspace", workspace.id] : [];
  return commandLine(stored, "login", ...flags, ...how, ...(storage === "file" ? ["--storage", "file"] : []));
}
