import { isRecord } from "../input/json.ts";

// The part of jq that only picks values: `.name`, `.[0]`, `.[]`, and chains or pipes of those.

/** A field, an index, or `null` for every member. */
type Step = string | number | null;

const PATH = /^(?:\.|(?:\.[a-z_]\w*|\.(?=\[))(?:\.[a-z_]\w*|\[(?:0|[1-9]\d{0,8})?\])*)$/i;

/** The steps of an expression, if it is no more than a path. */
export function readPath(expression: string): Step[] | undefined {
  if (!expression.split("|").every((part) => PATH.test(part.replace(/^ +| +$/g, "")))) return undefined;
  return [...expression.matchAll(/\.(\w+)|\[(\d*)\]/g)].map(
    ([, name, index]) => name ?? (index ? Number(index) : null),
  );
}

/** What jq gives for these inputs. It throws where jq would fail. */
export function followPath(path: Step[], inputs: unknown[]): unknown[] {
  return path.reduce((values, step) => values.flatMap((value) => take(step, value)), inputs);
}

function take(step: Step, value: unknown): unknown[] {
  if (step === null) {
    if (Array.isArray(value) || isRecord(value)) return Object.values(value);
    throw new Error(`Cannot iterate over ${kindOf(value)}`);
  }
  if (value === null) return [null];
  if (typeof step === "number" && Array.isArray(value)) return [value[step] ?? null];
  if (typeof step === "string" && isRecord(value)) return [Object.hasOwn(value, step) ? value[step] : null];
  throw new Error(`Cannot index ${kindOf(value)} with ${typeof step} (${JSON.stringify(step)})`);
}

function kindOf(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  // A number with many digits is an object here.
  return typeof value === "object" && !isRecord(value) ? "number" : typeof value;
}
