import XmlBuilder from "fast-xml-builder";
import { inertLine, inertText, unicodeEscape } from "./inert.ts";

export interface TestCase {
  /** Viewers group by it. */
  group: string;
  name: string;
  /** Unset for one that has passed. */
  result?: { kind: "failure" | "error" | "skipped"; message: string; text?: string };
}

/** What XML 1.0 cannot hold in any spelling, beyond the control characters. */
const NO_CHARACTER = /[\p{Cs}\uFFFE\uFFFF]/gu;

const line = (text: string): string => inertLine(text).replace(NO_CHARACTER, unicodeEscape);
const lines = (text: string): string => inertText(text).replace(NO_CHARACTER, unicodeEscape);

/** One suite, in the form that GitLab, Jenkins and the test reporters of GitHub read. */
export function junitReport(name: string, cases: TestCase[], output: string): string {
  const count = (kind: string): number => cases.filter(({ result }) => result?.kind === kind).length;
  const totals = {
    "@_name": line(name),
    "@_tests": cases.length,
    "@_failures": count("failure"),
    "@_errors": count("error"),
  };
  const testcase = cases.map(({ group, name: own, result }) => ({
    "@_classname": line(group),
    "@_name": line(own),
    ...(result && {
      [result.kind]: { "@_message": line(result.message), "#text": lines(result.text ?? "") },
    }),
  }));
  const builder = new XmlBuilder({
    ignoreAttributes: false,
    format: true,
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  });
  return builder.build({
    "?xml": { "@_version": "1.0", "@_encoding": "UTF-8" },
    testsuites: {
      ...totals,
      testsuite: { ...totals, "@_skipped": count("skipped"), testcase, "system-out": lines(output) },
    },
  });
}
