import { type Finding, isResolvedStatus } from "../../api/findings.ts";
import type { Match } from "../../config/keys.ts";
import { groupBy, keptIn } from "../../input/grouping.ts";
import { bySeverity, worstOf } from "../findings/severity.ts";
import { needsDetail, titleOf } from "./fingerprints.ts";
import { byAge, type Occurrence, spansScans } from "./occurrence.ts";
import { chain, type Series, scansOf, seriesOf } from "./pairing.ts";
import type { Reader } from "./reader.ts";

// Which findings are one vulnerability. Those that match exactly form a series, and series that match loosely are
// joined. A detail costs a request, so the work starts from the wanted findings and goes only as far as it must.

export interface Focus {
  /** Only the vulnerabilities that have such a finding are worked out. By default, all are. */
  isWanted?(finding: Finding): boolean;
  /**
   * For a gate: the findings that could block. Any other that has no decision is left alone, unless it could take
   * the place of one that was joined.
   */
  matters?(finding: Finding): boolean;
  /** Also find what only `--match loose` would join. */
  withLookalikes?: boolean;
}

export interface Group {
  /** Oldest first. */
  occurrences: Occurrence[];
  lookalikes: Occurrence[];
}

/** The findings of one place that have the same title, oldest first. */
type Titled = Occurrence[];

export class Grouper {
  readonly #reportsAnew = new Map<string, Promise<boolean>>();
  #byAsset: Map<string, Occurrence[]> | undefined;

  /** `all` has no retest's findings, which go with those that they retested. */
  constructor(
    private readonly reader: Reader,
    private readonly all: readonly Occurrence[],
    private readonly match: Match,
    private readonly focus: Focus,
  ) {}

  isWanted = (one: Occurrence): boolean => someRecord(one, this.focus.isWanted ?? (() => true));

  /** The vulnerabilities of one place that have a wanted finding. */
  async group(place: Occurrence[]): Promise<Group[]> {
    const titles = byTitle(place);
    const wanted = titles.filter((titled) => titled.some(this.isWanted));
    const found = await this.#seriesOf(wanted);
    const chains =
      titles.length > 1 ? await this.#join(place, titles, wanted, found) : found.map((one) => [one]);

    const mayJoin = chains.every(({ length }) => length === 1) || (await this.#joinsLoosely(place));
    const groups = chains.flatMap((members): Group[] => {
      const occurrences = occurrencesIn(members);
      if (mayJoin) return [{ occurrences, lookalikes: [] }];
      return members.map((series) => ({ occurrences: occurrencesIn([series]), lookalikes: occurrences }));
    });
    return groups.filter(({ occurrences }) => occurrences.some(this.isWanted));
  }

  async #seriesOf(titles: Titled[]): Promise<Series[]> {
    await this.reader.fingerprint(titles.filter(spansScans).flat(), "exact");
    const alike = titles.flatMap((titled) => [
      ...groupBy(titled, (one) => one.fingerprint.exact ?? one).values(),
    ]);
    const isCrowded = (some: Occurrence[]): boolean => scansOf(some).size < some.length;
    const crowded = new Set(alike.filter(isCrowded));
    const inCode = [...crowded].filter(spansScans).flatMap((some) => some.filter(({ isLive }) => !isLive));
    await this.reader.fingerprint(inCode);
    return alike.flatMap((some) =>
      crowded.has(some)
        ? chain(some.map((one) => seriesOf([one]))).map((members) =>
            seriesOf(members.map(({ lead }) => lead)),
          )
        : seriesOf(some),
    );
  }

  /** Takes in the other titles that match the wanted ones loosely, and then joins them. */
  async #join(place: Occurrence[], titles: Titled[], wanted: Titled[], found: Series[]): Promise<Series[][]> {
    const { matters, withLookalikes } = this.focus;
    const scanCount = scansOf(place).size;
    const hasDecision = place.some((one) => someRecord(one, ({ status }) => isResolvedStatus(status)));
    const isTouched = ({ status, status_changed_at }: Finding): boolean =>
      hasDecision && (isResolvedStatus(status) || !!status_changed_at);
    const waiting = new Set(titles);
    for (const titled of wanted) waiting.delete(titled);
    let series = found;
    let seeksRivals = !matters;

    for (;;) {
      // A series that every scan reported has no room for another finding.
      const partial = series.filter(({ scans }) => scans.size < scanCount);
      const taken = sharedScans(partial);
      const candidates = [...waiting].flatMap((titled) => {
        const isRival = seeksRivals && !(matters && isSteady(titled, scanCount));
        const counts = (one: Occurrence): boolean =>
          !taken.has(one.scan) && (isRival || someRecord(one, (row) => !!matters?.(row) || isTouched(row)));
        const some = titled.filter(counts);
        return some.length > 0 ? { titled, probes: probesOf(titled, some) } : [];
      });
      const isWorthIt = partial.length > 0 && partial.length + candidates.length > 1;
      if (!isWorthIt || !(withLookalikes || (await this.#joinsLoosely(place))))
        return series.map((one) => [one]);

      const leads = partial.map(({ lead }) => lead);
      await this.reader.fingerprint([...leads, ...candidates.flatMap(({ probes }) => probes)], "loose");
      const sought = new Set(leads.flatMap(({ fingerprint }) => fingerprint.loose ?? []));
      const matching = candidates
        .filter(({ probes }) => probes.some(({ fingerprint }) => sought.has(fingerprint.loose ?? "")))
        .map(({ titled }) => titled);
      if (matching.length > 0) {
        for (const titled of matching) waiting.delete(titled);
        series = series.concat(await this.#seriesOf(matching));
        continue;
      }

      const oldestFirst = series.toSorted((a, b) => byAge(firstOf(a), firstOf(b)));
      const alike = groupBy(
        oldestFirst,
        (one) => (one.scans.size < scanCount && one.lead.fingerprint.loose) || one,
      );
      const chains = [...alike.values()].flatMap(chain);
      // Without an endpoint the place is a whole repository, whose other findings are read only if a decision is at stake.
      const isAtStake = (one: Occurrence): boolean => !!one.finding.endpoint || isTouched(one.finding);
      const isContested = chains.some(
        (members) => members.length > 1 && occurrencesIn(members).some(isAtStake),
      );
      if (seeksRivals || !isContested) return chains;
      seeksRivals = true;
    }
  }

  /** A new title is taken for an old flaw only where the platform is seen to report flaws anew. */
  #joinsLoosely([one]: Occurrence[]): Promise<boolean> {
    if (!one || this.match === "loose") return Promise.resolve(true);
    return keptIn(this.#reportsAnew, assetOf(one), () => this.#hasExactPair(assetOf(one)));
  }

  async #hasExactPair(asset: string): Promise<boolean> {
    const isEvidence = ({ finding, place }: Occurrence): boolean =>
      !!place && !!finding.scan_id && !finding.retest_of_vulnerability_id && titleOf(finding) !== "";
    this.#byAsset ??= groupBy(this.all.filter(isEvidence), assetOf);
    const places = groupBy(this.#byAsset.get(asset) ?? [], ({ place }) => place);
    const repeated = [...places.values()].flatMap(byTitle).filter(spansScans);
    const hasPair = (some: Occurrence[]): boolean =>
      [...groupBy(some, ({ fingerprint }) => fingerprint.exact).values()].some(spansScans);
    if (repeated.some(hasPair)) return true;
    // Two details nearly always settle it, and a gate has read those of the worst anyway.
    const worst = repeated.toSorted((a, b) => bySeverity(worstOf(a), worstOf(b)))[0]?.slice(-2) ?? [];
    for (const batch of [[worst], repeated]) {
      await this.reader.fingerprint(batch.flat(), "exact");
      if (batch.some(hasPair)) return true;
    }
    return false;
  }
}

/** The one vulnerability of a place, if its rows alone show it. Most do, and this is several times as fast as `Grouper`. */
export function obviousGroup(place: Occurrence[]): Group | undefined {
  const [{ finding: first }] = place as [Occurrence];
  const isAlike = place.every(({ finding }) => finding.title === first.title);
  return isAlike && isOneSeries(place) ? { occurrences: asSeries(place), lookalikes: [] } : undefined;
}

const someRecord = (one: Occurrence, test: (finding: Finding) => boolean): boolean =>
  test(one.finding) || one.retests.some(({ finding }) => test(finding));

const firstOf = ({ occurrences }: Series): Occurrence => occurrences[0] as Occurrence;

const byTitle = (place: Occurrence[]): Titled[] => [
  ...groupBy(place, (one) => titleOf(one.finding)).values(),
];

/** A live finding's target may be any URL of its asset. */
const assetOf = ({ target, isLive }: Occurrence): string => (isLive && URL.parse(target)?.host) || target;

/** With the findings of their retests. Each is told its series. */
function asSeries(occurrences: Occurrence[]): Occurrence[] {
  const retested = occurrences.filter(({ retests }) => retests.length > 0);
  const all =
    retested.length > 0
      ? occurrences.concat(retested.flatMap(({ retests }) => retests)).sort(byAge)
      : occurrences;
  for (const one of all) one.series = occurrences[0] as Occurrence;
  return all;
}

const occurrencesIn = (members: Series[]): Occurrence[] =>
  members.flatMap(({ occurrences }) => asSeries(occurrences)).sort(byAge);

function sharedScans([first, ...others]: Series[]): Set<number> {
  return new Set([...(first?.scans ?? [])].filter((scan) => others.every(({ scans }) => scans.has(scan))));
}

/** A title that every scan has equally often was hardly given up for another. */
function isSteady(titled: Titled, scanCount: number): boolean {
  const scans = [...groupBy(titled, ({ scan }) => scan).values()];
  return scans.length === scanCount && scans.every(({ length }) => length === scans[0]?.length);
}

/** Whether their rows alone show that they all match exactly. */
const isOneSeries = (titled: Titled): boolean =>
  scansOf(titled).size === titled.length &&
  titled.every((one) => !needsDetail(one.finding, "exact") && one.fingerprint.exact === "");

/** Those whose details tell whether a title matches loosely. */
const probesOf = (titled: Titled, candidates: Occurrence[]): Occurrence[] =>
  isOneSeries(titled) ? [worstOf(titled)] : candidates;
