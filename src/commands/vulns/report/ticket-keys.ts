import { PROVIDER_NAMES, type Provider } from "../../../api/tickets.ts";
import type { Ticket, Tickets } from "../../../domain/findings/tickets.ts";
import { liveDuplicates } from "../../../domain/tickets/live-ticket.ts";
import type { Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import { toCliError, unlessStopped, whyUnread } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { unreadNote } from "../../../terminal/words.ts";

/** Finds the tickets of vulnerabilities. A tracker that cannot be read does not hold up the report, which says so. */
export class TicketKeys {
  readonly #failures = new Map<Provider | undefined, string>();
  #providers: Promise<Provider[]> | undefined;

  constructor(
    private readonly api: Api,
    private readonly tickets: Tickets,
  ) {}

  get notes(): string[] {
    return [...this.#failures].map(([provider, why]) =>
      unreadNote(provider ? `tickets in ${PROVIDER_NAMES[provider]}` : "tickets", why),
    );
  }

  /** Its ticket in each provider. Any of its findings may have that, and each costs a request. */
  async of(vulnerability: Vulnerability): Promise<Ticket[]> {
    this.#providers ??= this.tickets.providers(this.api).catch((error: unknown) => this.#fail(error));
    const { finding } = vulnerability.newest;
    const inEpisode = new Set(vulnerability.episode.map((one) => one.finding));
    const others = liveDuplicates(vulnerability, finding.id).filter(
      (one) => vulnerability.state === "open" || inEpisode.has(one),
    );
    const search = async (provider: Provider): Promise<Ticket[]> => {
      for (const { id } of [finding, ...others]) {
        if (this.#failures.has(provider)) break;
        const ticket = await this.tickets.at({ provider, id }, this.api);
        if (ticket) return [ticket];
      }
      return [];
    };
    const found = (await this.#providers).map((one) =>
      search(one).catch((error: unknown) => this.#fail(error, one)),
    );
    return (await Promise.all(found)).flat();
  }

  #fail(error: unknown, provider?: Provider): [] {
    unlessStopped(error);
    this.#failures.set(provider, whyUnread(toCliError(error)));
    return [];
  }
}
