import { toCliError } from "../../errors.ts";

export interface Diagnosis {
  check: string;
  status: "pass" | "warn" | "fail" | "skip";
  detail: string;
  /** Every failure has one. */
  fix?: string;
}

export const pass = (check: string, detail: string): Diagnosis => ({ check, status: "pass", detail });
export const skip = (check: string, detail: string): Diagnosis => ({ check, status: "skip", detail });
export const warn = (check: string, detail: string, fix: string): Diagnosis => ({
  check,
  status: "warn",
  detail,
  fix,
});
export const fail = (check: string, detail: string, fix: string): Diagnosis => ({
  check,
  status: "fail",
  detail,
  fix,
});

/** A failure in the error's own words, with `fix` for one that brings none. */
export function failure(check: string, thrown: unknown, fix: string): Diagnosis {
  const { message, details } = toCliError(thrown);
  return fail(check, message, details.fix ?? fix);
}
