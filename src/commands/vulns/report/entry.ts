import type { Finding } from "../../../api/findings.ts";
import { nameOf } from "../../../domain/findings/reference.ts";
import type { Ticket } from "../../../domain/findings/tickets.ts";
import { addedFields } from "../../../domain/findings/views/detail.ts";
import { readableDetail } from "../../../domain/findings/views/readable.ts";
import type { Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import { isRecord, toJsonText } from "../../../input/json.ts";
import type { Entry } from "../../../terminal/document.ts";
import { dayOf, type Field, textOf } from "../../../terminal/view.ts";

const NOT_FOR_AUDITORS = /^(Number|Severity|Fix PR possible|Fix PR note)$/;
const PROSE = /^(Description|Impact|Technical analysis|Proof of concept|Remediation)$/;

function textIn([, value, kind]: Field): string {
  if (kind === "time" || kind === "deadline") return dayOf(value);
  return [value].flat().some(isRecord) ? toJsonText(value, 2) : textOf(value);
}

/** What `vulns get` shows. A field of several lines gets a section of its own. */
export function entryOf(finding: Finding, vulnerability: Vulnerability, tickets: Ticket[]): Entry {
  const {
    title,
    fields,
    lateFields = [],
    sections = [],
  } = readableDetail(finding, undefined, addedFields(finding, vulnerability, tickets));
  const given = (some: Field[]): [string, string][] =>
    some.map((field): [string, string] => [field[0], textIn(field)]).filter(([, text]) => text.trim());
  const facts = given([...fields, ...lateFields]).filter(
    ([label, text]) => !NOT_FOR_AUDITORS.test(label) && !(label === "Status" && text === "open"),
  );
  const long = facts.filter(([, text]) => text.includes("\n"));
  return {
    name: nameOf(finding),
    title,
    severity: textOf(finding.severity) || "unrated",
    fields: facts.filter((fact) => !long.includes(fact)),
    sections: [...given(sections.map(([heading, text]) => [heading, text])), ...long].map(
      ([heading, text]) => ({
        heading,
        text,
        isProse: PROSE.test(heading),
      }),
    ),
  };
}
