import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isSignedWith } from "../../../src/domain/webhooks/signature.ts";
import { sign } from "../../../src/domain/webhooks/signer.ts";
import { refused } from "../../support/refused.ts";
import { machine, signedIn, subscribe } from "../../support/world.ts";

const { cases } = JSON.parse(
  readFileSync(new URL("../../fixtures/signature-vectors.json", import.meta.url), "utf8"),
);
const [plain, nonAscii] = cases;
const bodyOf = (vector) => Buffer.from(vector.body_base64, "base64");

function verify({ secret, timestamp, signature, now }, body, headers) {
  const here = machine();
  const given = headers
    ? ["--headers-file", here.file("headers", headers)]
    : ["--timestamp", timestamp, "--signature", signature];
  return here.run(
    [
      "webhooks",
      "verify",
      "--secret-file",
      here.file("secret", `${secret}\r\n`),
      "--body-file",
      "-",
      "--at",
      now,
      ...given,
    ],
    { stdin: body },
  );
}

test.each(cases)("vector: $name", async (vector) => {
  expect((await verify(vector, bodyOf(vector))).code).toBe(vector.valid ? 0 : 3);
});

test.each([
  ["one millisecond too old", "behind the clock"],
  ["one millisecond too far ahead", "ahead of the clock"],
  ["timestamp that is no date, correctly signed", "not an ISO 8601 date"],
  ["newline added to the body", "a newline was added"],
  ["body reformatted", "reformatted"],
  ["signed with another secret", "another secret"],
  ["body signed without the timestamp", "without the timestamp"],
  ["signature cut short", "has 40 characters"],
  ["signature in upper case", "lower-case"],
])("%s is named as that", async (name, cause) => {
  const vector = cases.find((each) => each.name === name);
  expect((await verify(vector, bodyOf(vector))).stderr).toContain(cause);
});

test("a changed encoding, changed line ends and a rewritten timestamp are named, and never accepted", async () => {
  const lines = Buffer.from('{\n"a": 1\n}');
  const multiline = { ...plain, signature: sign(plain.secret, plain.timestamp, lines) };
  for (const [vector, body, cause] of [
    [nonAscii, Buffer.from(`\uFEFF${bodyOf(nonAscii)}\r\n`, "utf16le"), "encoding"],
    [nonAscii, Buffer.from(bodyOf(nonAscii).toString("latin1")), "encoding"],
    [multiline, lines.toString().replaceAll("\n", "\r\n"), "line ends"],
    [{ ...plain, timestamp: "2026-03-01T12:00:00Z" }, bodyOf(plain), "timestamp was rewritten"],
  ]) {
    expect(await verify(vector, body)).toMatchObject({ code: 3, stderr: expect.stringContaining(cause) });
  }
});

const { timestamp: T, signature: S } = plain;

test.each([
  `POST /hooks HTTP/1.1\r\nX-Service-Timestamp: ${T}\r\nX-Service-Signature: ${S}\r\n\r\n`,
  `* Connected\n> x-service-timestamp: ${T}\n> X-SERVICE-SIGNATURE: ${S}\n< HTTP/1.1 401`,
  `2026-03-01 12:00:01 INFO headers={'x-service-timestamp': '${T}', 'x-service-signature': '${S}'}`,
  `curl -H 'X-Service-Timestamp: ${T}' \\\n  -H "X-Service-Signature: ${S}"`,
  `map[X-Service-Signature:[${S}] X-Service-Timestamp:[${T}]]`,
  `HTTP_X_SERVICE_TIMESTAMP=${T} HTTP_X_SERVICE_SIGNATURE=${S}`,
  `\uFEFFx-service-timestamp\n${T}\nx-service-signature\t${S}`,
  JSON.stringify({ message: JSON.stringify({ "x-service-timestamp": T, "x-service-signature": [S] }) }),
])("the headers file %# is read", async (headers) => {
  expect((await verify(plain, bodyOf(plain), headers)).code).toBe(0);
});

test("a headers file without the headers, or with two deliveries' headers, says so", async () => {
  expect(await verify(plain, "", `X-Strix-Timestamp: ${T}`)).toMatchObject({
    code: 3,
    fix: expect.stringContaining("--header-prefix"),
  });
  expect(await verify(plain, "", `X-Service-Signature: a\nX-Service-Signature: b`)).toMatchObject(
    refused("different values of X-Service-Signature"),
  );
});

test("an empty or missing secret is never used", async () => {
  expect(await verify({ ...plain, secret: "" }, "")).toMatchObject(refused(/the secret .* is empty/));
  expect(isSignedWith([""], { timestamp: T, signature: sign("", T, Buffer.of()), body: Buffer.of() })).toBe(
    false,
  );
});

const genuine = fc.record({
  secret: fc.string({ minLength: 1, unit: "grapheme-composite" }),
  timestamp: fc.date({ noInvalidDate: true }).map((date) => date.toISOString()),
  body: fc.uint8Array({ maxLength: 200 }).map((bytes) => Buffer.from(bytes)),
});

test.each(["secret", "timestamp", "body", "signature"])("any change to the %s is rejected", (part) => {
  const edits = fc.record({ at: fc.nat(), remove: fc.nat(2), insert: fc.string({ maxLength: 2 }) });
  fc.assert(
    fc.property(genuine, edits, (original, { at, remove, insert }) => {
      const signed = { ...original, signature: sign(original.secret, original.timestamp, original.body) };
      const text = signed[part].toString("latin1");
      const index = at % (text.length + 1);
      const edited = text.slice(0, index) + insert + text.slice(index + remove);
      fc.pre(edited !== text);
      const changed = { ...signed, [part]: part === "body" ? Buffer.from(edited, "latin1") : edited };
      expect([isSignedWith([signed.secret], signed), isSignedWith([changed.secret], changed)]).toEqual([
        true,
        false,
      ]);
    }),
  );
});

test("--webhook verifies with the secret that the account keeps for that webhook", async () => {
  const world = await signedIn();
  const [signer, other] = [await subscribe(world), await subscribe(world, "https://other.example")];
  const timestamp = new Date(world.clock.now()).toISOString();
  const signature = sign(signer.secret, timestamp, Buffer.from("{}"));
  const line = `webhooks verify --body-file - --timestamp ${timestamp} --signature ${signature} --webhook`;
  const codeWith = async ({ id }) => (await world.run(`${line} ${id}`, { stdin: "{}" })).code;
  expect([await codeWith(signer), await codeWith(other)]).toEqual([0, 3]);
});
