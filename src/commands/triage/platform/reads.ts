import { getFinding } from "../../../api/findings.ts";
import { placeOf } from "../../../domain/code/work-tree.ts";
import { ticketsFor } from "../../../domain/findings/flags/catalog.ts";
import { addedFields, describeTickets } from "../../../domain/findings/views/detail.ts";
import { readableDetail } from "../../../domain/findings/views/readable.ts";
import { toCliError } from "../../../errors.ts";
import type { Detail } from "../../../terminal/view.ts";
import { currentOf, type Event, type Item, type State } from "../screen/state.ts";
import type { Link } from "./link.ts";
import { cut } from "./queue.ts";

/** The chosen row, and the next two. No more are under way at once, so a held key does not ask for every row that it passes. */
const AHEAD = 3;
/** A longer text is cut, so that no record can slow the keys down. */
const MAX_LENGTH = 20_000;

/** Reads what the screen is about to show. */
export class Reads {
  readonly #details = new Set<Item>();
  #isReadingTicket = false;

  constructor(private readonly link: Link) {}

  /** Call it whenever the state has changed. */
  follow(state: State): void {
    const { shown, cursor, details, tickets, isLoading } = state;
    for (const item of shown.slice(cursor, cursor + AHEAD)) {
      if (details.has(item) || this.#details.has(item) || this.#details.size >= AHEAD) continue;
      this.#details.add(item);
      void this.#detailOf(item)
        .catch(toCliError)
        .then((detail) => this.#tell({ type: "detail", item, detail }));
    }
    // This takes many requests, so it is only for the row that is being read.
    const item = currentOf(state);
    if (!item || isLoading || this.#isReadingTicket || tickets.has(item) || !details.has(item)) return;
    this.#isReadingTicket = true;
    void this.#ticketOf(item)
      .catch(() => "")
      .then((ticket) => this.#tell({ type: "ticket", item, ticket }));
  }

  #tell(event: Extract<Event, { type: "detail" | "ticket" }>): void {
    if (event.type === "detail") this.#details.delete(event.item);
    else this.#isReadingTicket = false;
    this.link.tell(event);
  }

  /** What `vulns get` shows, but for how it stands, which the screen knows better. */
  async #detailOf(item: Item): Promise<Detail> {
    const { context, reads, vulnerabilities } = this.link;
    const finding = await getFinding(reads, item.id);
    const tree = await placeOf(finding, reads, context.system);
    const {
      title,
      fields,
      lateFields = [],
      sections = [],
    } = readableDetail(finding, tree, addedFields(finding, vulnerabilities.get(item)));
    return {
      title,
      fields: [...fields, ...lateFields]
        .filter(([label]) => label !== "Status" && label !== "State")
        .map(([label, value, kind]) => [cut(label), cut(value, MAX_LENGTH), kind]),
      sections: sections.map(([heading, text, style]) => [
        cut(heading),
        cut(text, MAX_LENGTH, "…\n`vulns get` shows the rest."),
        style,
      ]),
    };
  }

  async #ticketOf(item: Item): Promise<string> {
    const { context, reads, vulnerabilities } = this.link;
    const vulnerability = vulnerabilities.get(item);
    const tickets =
      vulnerability &&
      (await (await ticketsFor(context, reads)).peek(vulnerability.newest.finding, vulnerability));
    return cut(describeTickets(tickets ?? []));
  }
}
