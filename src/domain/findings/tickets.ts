import { type Finding, isClosedStatus } from "../../api/findings.ts";
import { listProviders, type Provider, previewTicket } from "../../api/tickets.ts";
import { type CliError, ignoringGone, unlessStopped } from "../../errors.ts";
import { runBatch, stopsBatch } from "../../http/batch.ts";
import type { Api } from "../../http/client.ts";
import { keptIn } from "../../input/grouping.ts";
import { isLink, ticketKeyIn } from "../../input/reference.ts";
import { union } from "../../input/sets.ts";
import { parseUrl } from "../../input/url.ts";
import { textOf } from "../../terminal/view.ts";
import { present } from "../../terminal/words.ts";
import type { Vulnerability } from "../vulnerabilities/vulnerability.ts";
import { allWithDependencies } from "./dependencies.ts";
import type { Holder, TicketIndex } from "./ticket-index.ts";

// The platform has no list of tickets. Only the preview of a finding tells its ticket, at a request for each provider.

/** Scripts depend on this shape. */
export interface Ticket {
  provider: Provider;
  vulnerability_id: string;
  remote_ticket_id: unknown;
  ticket_url: string | null;
}

/** A tracker's id may be the key itself, or a number that only the link spells as a key. */
const keysOf = ({ remote_ticket_id, ticket_url }: Ticket): string[] =>
  union(present([ticketKeyIn(textOf(ticket_url)), ticketKeyIn(textOf(remote_ticket_id))]));

export const ticketName = (ticket: Ticket): string => keysOf(ticket)[0] ?? textOf(ticket.remote_ticket_id);

/** The tickets that a key or a link names. A link also tells two trackers apart. */
function named(tickets: Ticket[], name: string): Ticket[] {
  const key = ticketKeyIn(name) ?? "";
  const withKey = tickets.filter((ticket) => keysOf(ticket).includes(key));
  if (!isLink(name)) return withKey;
  const hostOf = (link: string): unknown => parseUrl(link)?.host;
  const exact = withKey.filter(({ ticket_url: url }) => url && name.startsWith(url));
  return exact.length > 0
    ? exact
    : withKey.filter(({ ticket_url: url }) => !url || hostOf(url) === hostOf(name));
}

/** Each costs a request for each provider. */
const MAX_PEEKED = 12;

/** A ticket is filed on the finding that was newest then, so it is most often on the first. */
function likelyHolders({ episode }: Vulnerability): Finding[] {
  const findings = episode.map(({ finding }) => finding);
  return [...findings.slice(0, MAX_PEEKED / 2), ...findings.slice(MAX_PEEKED / 2).slice(-MAX_PEEKED / 2)];
}

/** After this many failed previews, the provider is taken to be down. */
const MAX_FAILURES = 16;

/** Shows how far some work has come. */
type Tracker = <T>(work: (report: (done: number, total: number) => void) => Promise<T>) => Promise<T>;

interface Search {
  tickets: Ticket[];
  /** The first failed preview, which may hide a ticket. */
  failure?: CliError;
}

/** Finds tickets, and sends no request twice. */
export class Tickets {
  readonly #previews = new Map<string, Promise<Ticket | undefined>>();
  readonly #searches = new Map<boolean, Promise<Search>>();
  #providers: Promise<Provider[]> | undefined;
  #findings: Promise<Finding[]> | undefined;

  constructor(
    private readonly api: Api,
    readonly index: TicketIndex,
    private readonly track: Tracker,
  ) {}

  /** A look-up that a command can do without passes a quiet `api`, here and below. */
  providers(api = this.api): Promise<Provider[]> {
    // A refusal is not remembered, so that a later caller who needs the providers gets it explained.
    this.#providers ??= listProviders(api).catch((error: unknown) => {
      this.#providers = undefined;
      throw error;
    });
    return this.#providers;
  }

  findings(): Promise<Finding[]> {
    this.#findings ??= allWithDependencies(this.api, { query: {} }, "if allowed", { once: true }).then(
      ({ rows }) => rows,
    );
    return this.#findings;
  }

  at({ provider, id }: Holder, api = this.api): Promise<Ticket | undefined> {
    return keptIn(this.#previews, `${provider} ${id}`, async () => {
      const ticket = (await previewTicket(api, id, { provider }).catch(ignoringGone))?.existing_ticket;
      if (!ticket) return undefined;
      const { remote_ticket_id = null, ticket_url = null } = ticket;
      return { provider, vulnerability_id: id, remote_ticket_id, ticket_url };
    });
  }

  /** For a command that can do without them: a finding's own tickets, or else its vulnerability's. Unset if they cannot be read. */
  async peek(
    finding: Finding,
    vulnerability?: Vulnerability | Promise<Vulnerability | undefined>,
  ): Promise<Ticket[] | undefined> {
    const once = this.api.quietly.with({ tries: 1 });
    const read = async (findings: Finding[]): Promise<Ticket[]> => {
      const holders = (await this.providers(once)).flatMap((provider) =>
        findings.map(({ id }) => ({ provider, id })),
      );
      return (await Promise.all(holders.map((holder) => this.at(holder, once)))).filter((one) => !!one);
    };
    const own = await read([finding]).catch(unlessStopped);
    const whole = own?.length === 0 && (await vulnerability);
    return whole ? read(likelyHolders(whole)).catch(unlessStopped) : own;
  }

  /** The tickets of this name that an earlier search found, if the platform still says the same. */
  async remembered(name: string): Promise<Ticket[]> {
    const holders = this.index.holdersOf(ticketKeyIn(name) ?? "");
    const tickets = await Promise.all(
      holders.map((holder) => this.at(holder, this.api.quietly).catch(unlessStopped)),
    );
    return named(
      tickets.filter((ticket) => !!ticket),
      name,
    );
  }

  /** The tickets of this name among the closed findings, or among the others. It fails if it may have missed one. */
  async search(name: string, ofClosed: boolean): Promise<Ticket[]> {
    const { tickets, failure } = await keptIn(this.#searches, ofClosed, () => this.#readAll(ofClosed));
    const found = named(tickets, name);
    if (found.length > 0 || !failure) return found;
    throw failure.with({
      message: `cannot tell which finding has the ticket ${ticketKeyIn(name)}: ${failure.message}`,
    });
  }

  /** It does not stop at the first match: two trackers may use one key, and the next look-up needs no search. */
  async #readAll(ofClosed: boolean): Promise<Search> {
    const providers = await this.providers();
    const all = providers.length > 0 ? await this.findings() : [];
    const holders = all
      .filter(({ status }) => isClosedStatus(status) === ofClosed)
      .flatMap(({ id }) => providers.map((provider) => ({ provider, id })));
    const failures = { jira: 0, linear: 0 };
    const read = async (holder: Holder): Promise<Ticket | undefined> => {
      if (failures[holder.provider] >= MAX_FAILURES) return undefined;
      return this.at(holder).catch((error: unknown) => {
        failures[holder.provider]++;
        throw error;
      });
    };
    const items = await this.track((onProgress) =>
      runBatch(holders, { ...this.api.options, onProgress }, read),
    );
    const errors = items.flatMap(({ error }) => error ?? []);
    const stop = errors.find(stopsBatch);
    if (stop) throw stop;
    const tickets = items.flatMap(({ value }) => value ?? []);
    await this.index.add(
      tickets.flatMap((one) =>
        keysOf(one).map((key) => ({ key, provider: one.provider, id: one.vulnerability_id })),
      ),
      present(all.flatMap(({ id, display_number }) => [id, textOf(display_number)].map(ticketKeyIn))),
      this.api.options.clock.now(),
    );
    return { tickets, failure: errors[0] };
  }
}
