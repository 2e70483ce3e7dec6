import { type Finding, isResolvedStatus } from "../../api/findings.ts";
import type { Match } from "../../config/keys.ts";
import { groupBy, keptIn } from "../../input/grouping.ts";
import { bySeverity, worstOf } from "../findings/severity.ts";
import { needsDetail, titleOf } from "./fingerprints.ts";
import { byAge, type Occurrence, spansScans } from "./occurrence.ts";
import { chain, type Series, scansOf, seriesOf } from "./pairing.ts";
import type { Reader } from "./reader.ts";

// Groups findings into vulnerabilities. Findings that match exactly form a _series_, and series that match loosely
// are joined. Each detail costs a request, so the work starts from the wanted findings and fetches only what it must.

export interface Focus {
  /** Only the vulnerabilities that have such a finding are worked out. By default, all are. */
  isWanted?(finding: Finding): boolean;
  /**
   * For a gate: the findings that could block. Others without a decision are not fetched, unless they could compete
   * with one of these for the same match.
   */
  matters?(finding: Finding): boolean;
  /** Also find what only `--match loose` would join. */
  withLookalikes?: boolean;
  /** Also find when each was fixed, which costs the history of each fixed finding. */
  withFixTimes?: boolean;
}

export interface Group {
  /** Oldest first. */
  occurrences: Occurrence[];
  lookalikes: Occurrence[];
}

/** The findings of one place that have the same title, oldest first. */
type SameTitle = Occurrence[];

export class Grouper {
  readonly #reportsAnew = new Map<string, Promise<boolean>>();
  #byAsset: Map<string, Occurrence[]> | undefined;

  /** `all` leaves out the findings of retests, which are attached to the findings that were retested. */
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

  async #seriesOf(titles: SameTitle[]): Promise<Series[]> {
    await this.reader.fingerprint(titles.filter(spansScans).flat(), "exact");
    const alike = titles.flatMap((titled) => [
      ...groupBy(titled, (one) => one.fingerprint.exact ?? one).values(),
    ]);
    const sharesScan = (some: Occurrence[]): boolean => scansOf(some).size < some.length;
    const ambiguous = new Set(alike.filter(sharesScan));
    const inCode = [...ambiguous].filter(spansScans).flatMap((some) => some.filter(({ isLive }) => !isLive));
    await this.reader.fingerprint(inCode);
    return alike.flatMap((some) =>
      ambiguous.has(some)
        ? chain(some.map((one) => seriesOf([one]))).map((members) =>
            seriesOf(members.map(({ representative }) => representative)),
          )
        : seriesOf(some),
    );
  }

  /** Finds the other titles at this place that match the wanted ones loosely, and joins their series. */
  async #join(
    place: Occurrence[],
    titles: SameTitle[],
    wanted: SameTitle[],
    found: Series[],
  ): Promise<Series[][]> {
    const { matters, withLookalikes } = this.focus;
    const scanCount = scansOf(place).size;
    const hasDecision = place.some((one) => someRecord(one, ({ status }) => isResolvedStatus(status)));
    const isTouched = ({ status, status_changed_at }: Finding): boolean =>
      hasDecision && (isResolvedStatus(status) || !!status_changed_at);
    const waiting = new Set(titles);
    for (const titled of wanted) waiting.delete(titled);
    let series = found;
    let includesCompetitors = !matters;

    for (;;) {
      // A series that every scan reported cannot be joined to another, since two findings of one scan are never the
      // same.
      const partial = series.filter(({ scans }) => scans.size < scanCount);
      const taken = sharedScans(partial);
      const candidates = [...waiting].flatMap((titled) => {
        const mayCompete = includesCompetitors && !(matters && isSteady(titled, scanCount));
        const counts = (one: Occurrence): boolean =>
          !taken.has(one.scan) &&
          (mayCompete || someRecord(one, (row) => !!matters?.(row) || isTouched(row)));
        const some = titled.filter(counts);
        return some.length > 0 ? { titled, samples: samplesOf(titled, some) } : [];
      });
      const isWorthIt = partial.length > 0 && partial.length + candidates.length > 1;
      if (!isWorthIt || !(withLookalikes || (await this.#joinsLoosely(place))))
        return series.map((one) => [one]);

      const representatives = partial.map(({ representative }) => representative);
      await this.reader.fingerprint(
        [...representatives, ...candidates.flatMap(({ samples }) => samples)],
        "loose",
      );
      const sought = new Set(representatives.flatMap(({ fingerprint }) => fingerprint.loose ?? []));
      const matching = candidates
        .filter(({ samples }) => samples.some(({ fingerprint }) => sought.has(fingerprint.loose ?? "")))
        .map(({ titled }) => titled);
      if (matching.length > 0) {
        for (const titled of matching) waiting.delete(titled);
        series = series.concat(await this.#seriesOf(matching));
        continue;
      }

      const oldestFirst = series.toSorted((a, b) => byAge(firstOf(a), firstOf(b)));
      const alike = groupBy(
        oldestFirst,
        (one) => (one.scans.size < scanCount && one.representative.fingerprint.loose) || one,
      );
      const chains = [...alike.values()].flatMap(chain);
      // Without an endpoint the place is a whole repository. Its other findings are fetched only if a decision
      // depends on them.
      const isAtStake = (one: Occurrence): boolean => !!one.finding.endpoint || isTouched(one.finding);
      const isContested = chains.some(
        (members) => members.length > 1 && occurrencesIn(members).some(isAtStake),
      );
      if (includesCompetitors || !isContested) return chains;
      includesCompetitors = true;
    }
  }

  /** Whether a new title may be an old flaw: only on an asset where the platform is seen to repeat findings. */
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
    // Two details nearly always settle it, so try the worst first: a gate has fetched those anyway.
    const worst = repeated.toSorted((a, b) => bySeverity(worstOf(a), worstOf(b)))[0]?.slice(-2) ?? [];
    for (const batch of [[worst], repeated]) {
      await this.reader.fingerprint(batch.flat(), "exact");
      if (batch.some(hasPair)) return true;
    }
    return false;
  }
}

/** A fast path for the usual place, whose list rows already show that it holds one vulnerability. */
export function obviousGroup(place: Occurrence[]): Group | undefined {
  const [{ finding: first }] = place as [Occurrence];
  const isAlike = place.every(({ finding }) => finding.title === first.title);
  return isAlike && isOneSeries(place) ? { occurrences: asSeries(place), lookalikes: [] } : undefined;
}

const someRecord = (one: Occurrence, test: (finding: Finding) => boolean): boolean =>
  test(one.finding) || one.retests.some(({ finding }) => test(finding));

const firstOf = ({ occurrences }: Series): Occurrence => occurrences[0] as Occurrence;

const byTitle = (place: Occurrence[]): SameTitle[] => [
  ...groupBy(place, (one) => titleOf(one.finding)).values(),
];

/** A live finding's target may be any URL of its asset. */
const assetOf = ({ target, isLive }: Occurrence): string => (isLive && URL.parse(target)?.host) || target;

/** Sets `series` on these findings, and returns them with the findings of their retests. */
function asSeries(occurrences: Occurrence[]): Occurrence[] {
  const all = occurrences.concat(occurrences.flatMap(({ retests }) => retests)).sort(byAge);
  for (const one of all) one.series = occurrences[0] as Occurrence;
  return all;
}

const occurrencesIn = (members: Series[]): Occurrence[] =>
  members.flatMap(({ occurrences }) => asSeries(occurrences)).sort(byAge);

function sharedScans([first, ...others]: Series[]): Set<number> {
  return new Set([...(first?.scans ?? [])].filter((scan) => others.every(({ scans }) => scans.has(scan))));
}

/** A title that every scan reports equally often has probably not been reworded. */
function isSteady(titled: SameTitle, scanCount: number): boolean {
  const scans = [...groupBy(titled, ({ scan }) => scan).values()];
  return scans.length === scanCount && scans.every(({ length }) => length === scans[0]?.length);
}

/** Whether their rows alone show that they all match exactly. */
const isOneSeries = (titled: SameTitle): boolean =>
  scansOf(titled).size === titled.length &&
  titled.every((one) => !needsDetail(one.finding, "exact") && one.fingerprint.exact === "");

/** The findings to fetch, to learn whether a title matches loosely. For one series, one is enough. */
const samplesOf = (titled: SameTitle, candidates: Occurrence[]): Occurrence[] =>
  isOneSeries(titled) ? [worstOf(titled)] : candidates;
