/** Scripts depend on these numbers. */
export const Exit = {
  ok: 0,
  failure: 1,
  usage: 2,
  checkFailed: 3,
  signIn: 4,
  denied: 5,
  notFound: 6,
  temporary: 7,
  unknownOutcome: 8,
  interrupted: 130,
} as const;

export type ExitCode = (typeof Exit)[keyof typeof Exit];

export interface ErrorDetails {
  status?: number;
  requiredScope?: string;
  /** All that the command lacks, where the credential tells its scopes. */
  missingScopes?: string[];
  /** The platform's own advice. It is shown, never parsed or run. */
  hint?: string;
  docs?: string;
  /** The one thing to do next; a command wherever one exists. */
  fix?: string;
  /** For a person: what would do in place of the fix. */
  instead?: string;
  /** The workspace that the platform says the token is in now. */
  currentWorkspace?: string;
  /** A 404 that did not come from the API, and so says nothing about any record. */
  isMisrouted?: boolean;
  /** A connection failed in a way that a missing or refused client certificate would explain. */
  suggestsCertificate?: boolean;
  /** The 2xx answer to a write, which was cut short or not understood. It may hold a secret, and is never shown. */
  unreadAnswer?: Buffer;
}

/** Every failure that a user can see. Callers branch on `exit` and `code`, never on the message. */
export class CliError extends Error {
  constructor(
    readonly exit: ExitCode,
    readonly code: string,
    message: string,
    readonly details: ErrorDetails = {},
  ) {
    super(message);
  }

  /** The same failure, as told by a caller that knows more. */
  with(changes: ErrorDetails & { exit?: ExitCode; code?: string; message?: string }): CliError {
    const { exit = this.exit, code = this.code, message = this.message, ...details } = changes;
    return new CliError(exit, code, message, { ...this.details, ...details });
  }

  toJSON(): object {
    const { status, requiredScope, missingScopes, hint, docs, fix } = this.details;
    const scopes = { required_scope: requiredScope, missing_scopes: missingScopes };
    return { code: this.code, message: this.message, status, ...scopes, hint, docs, fix };
  }
}

export function usageError(message: string, fix?: string): CliError {
  return new CliError(Exit.usage, "usage", message, { fix });
}

/** A write may or may not have been made. */
export function unknownOutcome(message: string): CliError {
  return new CliError(Exit.unknownOutcome, "outcome_unknown", message);
}

/** The same work has been bought already, and has not ended. */
export function alreadyRunning(why: string, fix: string): CliError {
  return new CliError(Exit.failure, "already_running", `nothing was started, since ${why}`, { fix });
}

export function interruption(message = "interrupted", fix?: string): CliError {
  return new CliError(Exit.interrupted, "interrupted", message, { fix });
}

export function failedWith(error: unknown, ...exits: ExitCode[]): error is CliError {
  return error instanceof CliError && exits.includes(error.exit);
}

/** Whether the platform itself says that a record is not there. During an outage, a proxy may answer 404 too. */
export function isGone(error: unknown): boolean {
  return failedWith(error, Exit.notFound) && !error.details.isMisrouted;
}

/** For `.catch()` on a guard's read: a record that is gone becomes `undefined`, and a proxy's 404 does not. */
export function ignoringGone(error: unknown): undefined {
  if (!isGone(error)) throw error;
}

/** For `.catch()`: turns the named failures into `undefined` and lets all others through. */
export function ignoring(...exits: ExitCode[]): (error: unknown) => undefined {
  return (error) => {
    if (!failedWith(error, ...exits)) throw error;
  };
}

/** For `.catch()` on a look-up that only adds to a result. Ctrl-C and a lost sign-in still end the run. */
export const unlessStopped = ignoring(Exit.denied, Exit.notFound, Exit.temporary, Exit.failure, Exit.usage);

/** For `.catch()`: gives a write whose outcome is unknown the way to find out. */
export function fixIfUnknown(fix: string): (error: unknown) => never {
  return (error) => {
    throw failedWith(error, Exit.unknownOutcome) ? error.with({ fix }) : error;
  };
}

/** For a failure that follows a change, since exit 2 would say that nothing was changed. */
export function afterChange(error: CliError): CliError {
  return error.exit === Exit.usage ? error.with({ exit: Exit.failure }) : error;
}

export function toCliError(error: unknown): CliError {
  return error instanceof CliError ? error : new CliError(Exit.failure, "unexpected", reasonOf(error));
}

/** The `code` of a Node.js error, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  const code = typeof error === "object" && error !== null && "code" in error ? error.code : undefined;
  return typeof code === "string" ? code : undefined;
}

const SYSTEM_REASONS: Record<string, string> = {
  EACCES: "permission denied",
  EADDRINUSE: "the port is in use",
  EADDRNOTAVAIL: "this machine has no such address",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file is at its size limit",
  EISDIR: "it is a folder",
  ENOENT: "no such file or folder",
  ENOSPC: "the disk is full",
  ENOTDIR: "a part of the path is not a folder",
  EPERM: "permission denied",
  EROFS: "the file system is read-only",
};

/** The cause of any thrown value, in words that fit after a colon. */
export function reasonOf(error: unknown): string {
  return SYSTEM_REASONS[systemCode(error) ?? ""] ?? (error instanceof Error ? error.message : String(error));
}

/** For `.catch()`: only a refusal leaves a part unread. Any other failure is the command's, since a second run may mend it. */
export function refusalIn(error: unknown): CliError {
  if (failedWith(error, Exit.denied)) return error;
  throw error;
}

/** Why a part of a result was left unread, in words that fit in brackets. */
export const whyUnread = ({ details, message }: CliError): string =>
  details.requiredScope ? `needs the scope ${details.requiredScope}` : message;

export function cannotListen(address: string, cause: unknown): CliError {
  const fix =
    systemCode(cause) === "EADDRINUSE" ? "choose another with --port; 0 takes a free one" : undefined;
  return new CliError(Exit.failure, "cannot_listen", `cannot listen on ${address}: ${reasonOf(cause)}`, {
    fix,
  });
}

export function cannotWrite(what: string, cause: unknown): CliError {
  return new CliError(Exit.failure, "output_failed", `cannot write ${what}: ${reasonOf(cause)}`);
}

/** For output that must arrive. Where a reader has merely seen enough, as `head` does, it is no failure. */
export function outputClosed(message: string): CliError {
  return new CliError(Exit.failure, "output_closed", message);
}
