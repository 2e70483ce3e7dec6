import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { route } from "../../src/api/operations.ts";
import { CliError } from "../../src/errors.ts";
import { parseBaseUrl } from "../../src/input/address.ts";
import { apiPath } from "../../src/input/api-path.ts";
import { findHeader } from "../../src/input/headers.ts";
import { parseIdList } from "../../src/input/id-list.ts";
import { cleanSecret } from "../../src/input/secret.ts";
import { parseDuration, parseTime } from "../../src/input/time.ts";
import { isLoopback } from "../../src/input/url.ts";

const property = (...parts) => fc.assert(fc.property(...parts));

/** Text made of pieces that mean something to a parser, and of any others. */
const madeOf = (...pieces) =>
  fc
    .array(
      fc.oneof(
        { weight: 5, arbitrary: fc.constantFrom(...pieces) },
        fc.string({ unit: "binary", maxLength: 2 }),
      ),
      { maxLength: 10 },
    )
    .map((parts) => parts.join(""));

/** A parser may refuse, but only with an error that is meant for the user. */
function orRefused(parse) {
  try {
    return parse();
  } catch (error) {
    expect(error).toBeInstanceOf(CliError);
    expect(error.exit).toBe(2);
  }
}

const encodings = fc.constantFrom(
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\uFEFF${text}`),
  (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
);
const lineEnds = fc.constantFrom("\n", "\r\n", "\r");

test("every way to type a base URL gives the same one", () => {
  const path = fc.constantFrom("", "/pentest");
  property(
    fc.domain(),
    fc.constantFrom("", ":8443"),
    path,
    fc.constantFrom("", "https://", " HTTPS://"),
    fc.constantFrom("", "/", "/api/v1", "/api/v1/ "),
    (host, port, below, before, after) => {
      expect(parseBaseUrl(before + host.toUpperCase() + port + below + after)).toBe(
        `https://${host}${port}${below}`,
      );
    },
  );
});

test("a base URL that is accepted is https or loopback, holds no password, and is stable", () => {
  property(
    madeOf(
      "http://",
      "https://",
      "localhost",
      "127.0.0.1",
      ".evil.example",
      "@",
      ":",
      "80",
      "/",
      "\\",
      "/api/v1",
      "?",
      "#",
    ),
    (typed) => {
      const base = orRefused(() => parseBaseUrl(typed));
      if (base === undefined) return;
      const url = new URL(base);
      expect([
        url.protocol === "https:" || isLoopback(url),
        url.username + url.search + url.hash,
        parseBaseUrl(base),
      ]).toEqual([true, "", base]);
    },
  );
});

test.each([
  ["localhost:80", "http://localhost"],
  ["127.0.0.1:443/", "http://127.0.0.1:443"],
])("the bare loopback address %s is plain HTTP", (typed, base) => {
  expect(parseBaseUrl(typed)).toBe(base);
});

test("no id leaves its path segment, and no path leaves the API", () => {
  const base = "https://platform.example";
  property(
    madeOf("..", ".", "/", "\\", "%2e", "%2F", "?", "#", " ", "\t", "a", "//", "https://", base),
    (typed) => {
      const path = orRefused(() => route("webhooks.test", typed).path);
      if (path) {
        expect(new URL(base + path).pathname.split("/").map(decodeURIComponent)).toEqual([
          "",
          "webhooks",
          typed,
          "test",
        ]);
      }
      const below = orRefused(() => apiPath(typed, base));
      if (below) expect(new URL(`${base}/api/v1${below}`).href.startsWith(`${base}/api/v1/`)).toBe(true);
    },
  );
});

test("a duration is the sum of its parts, and as a time it counts back from now", () => {
  property(fc.nat(999), fc.nat(999), fc.nat(999), fc.nat(), (days, hours, minutes, now) => {
    const ms = ((days * 24 + hours) * 60 + minutes) * 60_000;
    const typed = `${days}d${hours}H${minutes}m`;
    expect([parseDuration(typed, "x"), parseTime(typed, "x", now)]).toEqual([ms, now - ms]);
  });
});

test("an ISO time means the same moment in every zone", () => {
  const dates = fc.date({ min: new Date(0), max: new Date("2200-01-01"), noInvalidDate: true });
  property(
    dates,
    fc.integer({ min: -12, max: 14 }),
    fc.constantFrom("", "00", ":00"),
    fc.constantFrom("T", " "),
    (date, hours, minutes, gap) => {
      const local = new Date(date.getTime() + hours * 3_600_000).toISOString().slice(0, -1).replace("T", gap);
      expect(
        parseTime(
          `${local}${hours < 0 ? "-" : "+"}${String(Math.abs(hours)).padStart(2, "0")}${minutes}`,
          "x",
          0,
        ),
      ).toBe(date.getTime());
    },
  );
});

test("anything else is a real moment or is refused, and an ambiguous date is never guessed", () => {
  property(
    madeOf("2026", "-02", "-30", "-13", "T", "25:61", "12:00", "Z", "+99", "9".repeat(30), "d", ".", "1e3"),
    (typed) => {
      const time = orRefused(() => parseTime(typed, "x", 0));
      // `toBe` takes NaN as equal to NaN, so compare with `===`.
      if (time !== undefined) expect(new Date(time).getTime() === time, `${typed} gave ${time}`).toBe(true);
    },
  );
  for (const typed of ["01/02/2026", "2026-02-30", "2026-13-01", "5", "-5m", "March 1"]) {
    expect(() => parseTime(typed, "x", 0)).toThrow("takes a time");
  }
});

test("a header is found in any letter case, behind any log prefix, among any others", () => {
  const name = fc.mixedCase(fc.constant("x-service-signature"));
  const other = fc.constantFrom(
    "X-Service-Signature-Version: 2",
    "Not-X-Service-Signature: 0",
    "Host: a",
    "",
  );
  property(
    name,
    fc.stringMatching(/^[0-9a-f]{64}$/),
    fc.constantFrom("", "> ", "12:00:01 [info] "),
    other,
    lineEnds,
    encodings,
    (spelled, value, prefix, noise, end, encode) => {
      expect(
        findHeader(encode([noise, `${prefix}${spelled}: ${value} `, noise].join(end)), "X-Service-Signature"),
      ).toBe(value);
    },
  );
});

const ids = fc.array(
  fc.oneof(fc.uuid(), fc.stringMatching(/^[a-z]{1,4}_[0-9][a-z0-9]{0,7}$/), fc.nat().map(String)),
  { minLength: 1, maxLength: 8 },
);

test("an id list reads the same however it was saved", () => {
  property(
    ids,
    lineEnds,
    encodings,
    fc.constantFrom("", " ", '"'),
    fc.nat(2),
    (list, end, encode, around, blanks) => {
      expect(
        parseIdList(encode(list.map((id) => around + id + around + end.repeat(1 + blanks)).join(""))),
      ).toEqual(list);
    },
  );
});

test("a spreadsheet gives its id column, whatever stands in the others", () => {
  property(
    ids,
    madeOf(",", ";", '"', "\n", "\t", "|", "id", "# ", "a"),
    fc.constantFrom(",", ";", "\t"),
    fc.boolean(),
    encodings,
    (list, note, delimiter, first, encode) => {
      const rows = [["ID", "Note"], ...list.map((id) => [id, note])].map((row) =>
        first ? row : row.toReversed(),
      );
      expect(parseIdList(encode(stringify(rows, { delimiter })))).toEqual(list);
    },
  );
});

test("any other bytes give plain ids or a refusal, and a refused secret is never quoted", () => {
  property(
    madeOf("id", ",", ";", '"', "\n", "\r", "\t", "[", "{", "]", "1", "MARKER", "=", "\0", "\uFEFF"),
    (text) => {
      for (const id of orRefused(() => parseIdList(Buffer.from(text))) ?? []) expect(id).toMatch(/^\S/);
      try {
        expect(cleanSecret(Buffer.from(text), "it")).toMatch(/^\S+$/);
      } catch (error) {
        expect([error.exit, error.message.includes("MARKER")]).toEqual([2, false]);
      }
    },
  );
});
