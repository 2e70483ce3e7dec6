import { Exit, failedWith } from "../errors.ts";

/** For `.catch()`: a 403 that names no scope, to a request that sets a business unit, is about the plan. */
export function explainPlanLimit(unit: string | undefined): (error: unknown) => never {
  return (error) => {
    if (!unit || !failedWith(error, Exit.denied) || error.code === "insufficient_scope") throw error;
    // A token that is limited to another unit gets such a 403 too, so the platform's own words stay in.
    throw error.with({
      message: `a business unit needs the Enterprise plan, and a token that may use that unit. The platform says: ${error.message}`,
      fix: "leave out --business-unit, or move the workspace to the Enterprise plan",
    });
  };
}
