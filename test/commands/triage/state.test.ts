import { stripVTControlCharacters } from "node:util";
import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { currentOf, decisionOf, initialState } from "../../../src/commands/triage/screen/state.ts";
import { update } from "../../../src/commands/triage/screen/update.ts";
import { view } from "../../../src/commands/triage/screen/view.ts";
import { CliError, Exit } from "../../../src/errors.ts";
import { loadColours, plain } from "../../../src/terminal/style.ts";

const NOW = Date.parse("2026-03-01T12:00:00Z");
const REFUSAL = new CliError(Exit.denied, "forbidden", "not yours", { fix: "ask an admin" });
const NAMED = /^(enter|escape|up|down|left|right|pageup|pagedown|backspace|ctrl-\w)$/;

const itemOf = (number, more) => ({
  id: `vuln_${number}`,
  name: `#${number}`,
  severity: "high",
  title: number % 2 ? "SQL injection" : "Stored XSS",
  target: "shop.acme.example",
  where: `GET /${number}`,
  tags: [],
  standing: "open",
  ...more,
});

/** Plays events on the pure state, and keeps the effects. A word in `press` is a named key, or else typed. */
function screenOf({
  count = 30,
  items = Array.from({ length: count }, (_, at) => itemOf(at + 1)),
  paint = plain,
  ...more
} = {}) {
  const screen = { effects: [], items };
  screen.state = initialState({
    screen: { width: 80, height: 24, paint, now: NOW },
    heading: "Acme",
    items: [],
    ...more,
  });
  screen.send = (event) => {
    const [state, ...effects] = update(Object.freeze(screen.state), event);
    screen.state = state;
    screen.effects.push(...effects);
    return effects;
  };
  screen.press = (...words) =>
    words
      .flatMap((word) => (NAMED.test(word) ? word : [...word]))
      .flatMap((key) => screen.send({ type: "key", key }));
  screen.text = () => view(screen.state).join("\n");
  screen.row = (number) => view(screen.state).find((line) => line.slice(2).startsWith(`#${number} `));
  if (!more.isLoading) screen.send({ type: "loaded", items, successorOf() {} });
  return screen;
}

const changesIn = (effects) => effects.map(({ change: { item, to } }) => [item.name, to]);

test("the cursor stays within the queue, and on the screen", () => {
  const screen = screenOf();
  const at = (...keys) => screen.press(...keys) && currentOf(screen.state).name;
  expect([at("k"), at("jj", "down"), at("pagedown"), at("Gj"), at("up"), at("g")]).toEqual([
    "#1",
    "#4",
    "#11",
    "#30",
    "#29",
    "#1",
  ]);
  screen.press("G");
  screen.send({ type: "resize", width: 200, height: 12 });
  expect(screen.row(30)).toMatch(/^>/);
});

test("a decision shows at once, and moves on to the next that is undecided", () => {
  const screen = screenOf();
  expect(changesIn(screen.press("jfkkf"))).toEqual([
    ["#2", { status: "fixed" }],
    ["#1", { status: "fixed" }],
  ]);
  expect([screen.row(1), currentOf(screen.state).name]).toEqual([expect.stringMatching(/fixed/), "#3"]);
  expect(screen.text()).toMatch(/^28 open.*saving…/);
});

test("a dismissal needs its kind and a reason, in which no letter is a key", () => {
  const screen = screenOf();
  expect(screen.press("d", "enter", "a", " ", "enter")).toEqual([]);
  expect(screen.text()).toContain("needs a reason");
  expect(changesIn(screen.press("fuqx", "backspace", " 認証", "enter", "dn", "up", "!", "enter"))).toEqual([
    ["#1", { status: "ignored", note: "fuq 認証" }],
    ["#2", { status: "not_affected", note: "fuq 認証!" }],
  ]);
});

test.each([
  ["", "2026-03-31T12:00:00.000Z"],
  ["2w", "2026-03-15T12:00:00.000Z"],
  ["2026-04-01", "2026-04-01T23:59:59.999Z"],
])("a snooze until %j ends at %s", (typed, end) => {
  expect(changesIn(screenOf().press("s", typed, "enter", "enter"))).toEqual([
    ["#1", { status: "snoozed", until: Date.parse(end) }],
  ]);
});

test.each([
  ["1/4/2026", /takes a date such as/],
  ["2025-01-01", /must be in the future/],
  ["1m", /would be minutes/],
])("a snooze until %s is asked again", (typed, why) => {
  const screen = screenOf();
  expect(screen.press("s", typed, "enter")).toEqual([]);
  expect(screen.text()).toMatch(why);
  expect(screen.text()).toContain(`${typed}█`);
});

test("a filter narrows as it is typed, and a decision goes to all that are selected", () => {
  const screen = screenOf();
  screen.press("/xss /2");
  expect(screen.state.shown.map(({ name }) => name)).toEqual(["#2", "#20", "#22", "#24", "#26", "#28"]);
  expect(changesIn(screen.press("enter", " j f")).map(([name]) => name)).toEqual(["#2", "#22"]);
  expect(changesIn(screen.press("escape", "u"))).toEqual([
    ["#2", undefined],
    ["#22", undefined],
  ]);
  expect([screen.state.shown.length, screen.press("u")]).toEqual([30, []]);
});

test("no key acts on a selected row that the filter has hidden, and the filter finds what was done", () => {
  const screen = screenOf();
  expect(changesIn(screen.press("  /xss", "enter", "f")).map(([name]) => name)).toEqual(["#2"]);
  screen.press("escape", "/fixed");
  expect(screen.state.shown.map(({ name }) => name)).toEqual(["#2"]);
});

test("undo goes back through a row's decisions, one at a time", () => {
  const screen = screenOf();
  screen.press("fks", "enter", "enter");
  expect(changesIn(screen.press("uu"))).toEqual([
    ["#1", { status: "fixed" }],
    ["#1", undefined],
  ]);
});

test("a refused change is taken back, says why, and leaves nothing to undo", () => {
  const screen = screenOf();
  const [{ change }] = screen.press("f");
  screen.send({ type: "changed", change, error: REFUSAL });
  expect(screen.text()).toMatch(/^30 open.*1 not saved.*#1 .*refused.*not yours\nfix: ask an admin/s);
  expect(screen.press("uk")).toEqual([]);
  expect(screen.text()).toMatch(/State +open\n.*not yours/);
});

test("a refused undo shows the decision again, and can be tried again", () => {
  const screen = screenOf();
  screen.send({ type: "changed", change: screen.press("f")[0].change });
  screen.send({ type: "changed", change: screen.press("u")[0].change, error: REFUSAL });
  expect(screen.text()).toMatch(/#1 .*refused fixed.*the undo failed/s);
  expect(changesIn(screen.press("u"))).toEqual([["#1", undefined]]);
});

test("only y files a ticket or starts a retest, and only once the preview is on the screen", () => {
  const screen = screenOf();
  const [{ items }, ...others] = screen.press("ty");
  const plan = { provider: "jira", cards: [{ title: "Would create", fields: [] }], creates: 1, updates: 0 };
  screen.send({ type: "previewed", items, answer: plan });
  expect([others, screen.press("enter")]).toEqual([[], []]);
  expect(screen.press("yy")).toEqual([{ type: "push", items, plan }]);
  expect([screen.press("r", "enter"), screen.press("ry")]).toEqual([
    [],
    [{ type: "retest", items: [screen.items[1]] }],
  ]);
});

test("a preview that comes after its Esc opens nothing", () => {
  const screen = screenOf();
  const [{ items }] = screen.press("t", "escape");
  screen.press("jt");
  screen.send({ type: "previewed", items, answer: { provider: "jira", cards: [], creates: 1, updates: 0 } });
  expect(screen.press("y")).toEqual([]);
});

test("pasted text is no keys", () => {
  const screen = screenOf();
  expect(screen.send({ type: "paste", text: "fff" })).toEqual([]);
  screen.press("da");
  screen.send({ type: "paste", text: "two\r\nlines" });
  expect(changesIn(screen.press("enter"))[0][1].note).toBe("two lines");
});

test("read-only mode is explained before anything is typed", () => {
  const screen = screenOf({ readOnly: "read-only mode is on" });
  for (const key of "dsfru") {
    expect([screen.press(key), screen.state.dialog]).toEqual([[], undefined]);
    expect(screen.text()).toContain("read-only mode is on");
  }
});

test("the first rows can be read but not decided, and a reader keeps their place", () => {
  const screen = screenOf({ isLoading: true });
  screen.state = { ...screen.state, items: [itemOf(90), itemOf(91)] };
  expect(screen.press("/", "escape", "j", "enter", "ft")).toEqual([]);
  expect(screen.text()).toMatch(/#91 SQL injection.*has to wait/s);
  screen.send({
    type: "loaded",
    items: screen.items,
    successorOf: ({ name }) => name === "#91" && screen.items[20],
  });
  expect([currentOf(screen.state).name, screen.state.isReading]).toEqual(["#21", true]);
});

test("a long word is broken, so that all of it can be read", () => {
  const screen = screenOf();
  const evidence = `${"認".repeat(1500)}END`;
  screen.send({
    type: "detail",
    item: screen.items[0],
    detail: { title: "", fields: [], sections: [["Evidence", evidence]] },
  });
  screen.press("enter", "G");
  expect(screen.text()).toMatch(/認END/);
});

const HOSTILE = [
  "\x1b[2J\x1b]0;x\x07",
  "\r\n\t\u202E\u0085",
  "認証を回避できる",
  "👩‍👩‍👧 🇯🇵",
  "e\u0301\u0301",
  "W".repeat(250),
  "::error::",
  "",
];
const hostile = fc.array(fc.constantFrom(...HOSTILE), { maxLength: 3 }).map((parts) => parts.join(" "));
const KEYS = [..."jkgG /dsftruyanl?x認", "enter", "escape", "up", "right", "pagedown", "backspace"];
const step = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom(...KEYS) },
  { weight: 2, arbitrary: fc.record({ answers: fc.boolean(), text: hostile }) },
  {
    weight: 1,
    arbitrary: fc.record({
      width: fc.integer({ min: 1, max: 220 }),
      height: fc.integer({ min: 1, max: 60 }),
    }),
  },
);

test("whatever happens, the screen fits and stays text, and shows what the platform has once all is answered", async () => {
  const paint = await loadColours();
  const play = (texts, steps) => {
    const items = texts.map((text, at) =>
      itemOf(at, { name: text, severity: text, title: text, where: text, standing: text }),
    );
    const screen = screenOf({ items, paint, heading: texts[0] ?? "" });
    const platform = new Map();
    const answer = ({ answers, text }) => {
      const { type, change, items: some } = screen.effects.shift() ?? {};
      const error = answers ? undefined : REFUSAL.with({ message: text, fix: text });
      const detail = {
        title: text,
        fields: [[text, text]],
        sections: [
          [text, text],
          ["Code", text, "diff"],
        ],
      };
      if (change && answers) platform.set(change.item, change.to);
      if (change) screen.send({ type: "changed", change, error });
      if (type === "preview")
        screen.send({
          type: "previewed",
          items: some,
          answer: error ?? { provider: "jira", cards: [detail], creates: 1, updates: 0 },
        });
      if (type === "push")
        screen.send({
          type: "done",
          action: "ticket",
          items: some,
          outcomes: some.map(() => ({ name: text, text, error })),
        });
      if (currentOf(screen.state))
        screen.send({ type: "detail", item: currentOf(screen.state), detail: error ?? detail });
    };
    for (const one of steps) {
      if (typeof one === "string") screen.press(one);
      else if ("width" in one) screen.send({ type: "resize", ...one });
      else answer(one);
      const { width, height } = screen.state.screen;
      const lines = view(screen.state);
      const wrong = lines.filter(
        (line) =>
          /[\p{Cc}\u202E]/u.test(line.replace(new RegExp(`${"\x1b"}\\[\\d+m`, "g"), "")) ||
          stringWidth(stripVTControlCharacters(line)) > width,
      );
      expect([lines.length, wrong]).toEqual([height, []]);
    }
    while (screen.effects.length > 0) answer({ answers: screen.effects.length % 2 === 0, text: "" });
    expect(items.map((item) => decisionOf(screen.state, item))).toEqual(
      items.map((item) => platform.get(item)),
    );
  };
  fc.assert(
    fc.property(fc.array(hostile, { maxLength: 12 }), fc.array(step, { maxLength: 40, size: "max" }), play),
    {
      numRuns: Number(process.env.SCREENS ?? 100),
    },
  );
});
