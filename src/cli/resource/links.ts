import { CliError, Exit } from "../../errors.ts";
import { isLink } from "../../input/reference.ts";
import { parseUrl } from "../../input/url.ts";
import { inertLine } from "../../terminal/inert.ts";
import { textOf } from "../../terminal/view.ts";
import type { Command } from "../command.ts";
import { showAnswer } from "../steps/answer.ts";
import { noBrowserFlag, openLink } from "../steps/links.ts";
import { unsent, type Values } from "./fields.ts";
import { type WriteSpec, writing } from "./writes.ts";

/** A command whose answer is a link, at which a person finishes the work. */
export function linking(field: string, spec: Omit<WriteSpec, "checkWith" | "show">): Command {
  return writing({
    ...spec,
    fields: { ...spec.fields, noBrowser: unsent(noBrowserFlag) },
    checkWith: () => "run it again; a link that nobody opens does nothing",
    done(call, answer) {
      linkIn(answer, field);
      return spec.done(call, answer);
    },
    async show({ context, identity }, answer) {
      const { out, invocation } = context;
      const link = linkIn(answer, field);
      if (out.isFormatChosen) await showAnswer(context, answer, { title: "The link" });
      else await out.write(`${inertLine(link)}\n`);
      if (!invocation.typed.noBrowser) await openLink(context, link, identity.baseUrl);
    },
  });
}

function linkIn(answer: Values, field: string): string {
  const link = textOf(answer[field] ?? answer.url);
  if (isLink(link) && parseUrl(link)) return link;
  throw new CliError(Exit.failure, "bad_response", `the answer has no http or https link in ${field}`);
}
