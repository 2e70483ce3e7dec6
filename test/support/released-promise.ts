import { parse } from "csv-parse/sync";

// What a script may rely on in a command's output, and how a later release may differ.

const VARYING = [
  [/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "<time>"],
  [/\d{4}-\d\d-\d\d(?![\da-f])/g, "<date>"],
  [/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, "<uuid>"],
  [/127\.0\.0\.1:\d+/g, "127.0.0.1:<port>"],
  [/_[\da-f]{48}\b/g, "_<secret>"],
  [/whsec_[\da-f]+/g, "whsec_<prefix>"],
];
/** Stands for a cell whose wording is free. */
const PROSE = "<prose>";
/** Fields that are null or not depending on the moment. */
const TIMED = /(_at|\.duration)$/;
/** Advice that an error may or may not carry. */
const ADVICE = /\.error\.(hint|docs|fix)$/;
const SEVERITIES = ["critical", "high", "medium", "low"];

function mask(text, names) {
  const named = Object.entries(names).reduce(
    (rest, [name, value]) => rest.replaceAll(value, `$${name}`),
    text,
  );
  return VARYING.reduce((rest, [pattern, name]) => rest.replace(pattern, name), named);
}

function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The jq paths in some JSON values, grouped by type. A path with several types is under `null|string`. */
function fieldsOf(values) {
  const types = new Map();
  const visit = (value, path) => {
    if (ADVICE.test(path)) return;
    const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
    types.set(path || ".", new Set(types.get(path || ".")).add(type));
    if (type === "array") for (const item of value) visit(item, `${path || "."}[]`);
    if (type === "object") for (const [key, inner] of Object.entries(value)) visit(inner, `${path}.${key}`);
  };
  for (const value of values) visit(value, "");
  const fields = {};
  for (const [path, seen] of types) {
    const type = [...seen].sort().join("|");
    fields[type] = fields[type] ? `${fields[type]} ${path}` : path;
  }
  return fields;
}

function stdoutOf(line, stdout, { as, prose = [], names }) {
  if (as === "ignored" || !stdout) return {};
  if (/^[[{]/.test(stdout)) {
    const whole = parseJson(stdout);
    const records = whole ? [whole] : stdout.trimEnd().split("\n").map(parseJson);
    return { [whole && !line.includes("ndjson") ? "json" : "ndjson"]: fieldsOf(records) };
  }
  const text = mask(stdout, names);
  const isCsv = line.includes("--format csv");
  const rows = isCsv
    ? parse(text)
    : text
        .replace(/\n$/, "")
        .split("\n")
        .map((row) => row.split("\t"));
  const cells = rows.map((row, at) =>
    row.map((cell, column) => (prose.includes(column) && !(isCsv && at === 0) ? PROSE : cell)),
  );
  return as === "header" ? { header: cells[0] } : { rows: cells };
}

/**
 * Reduces one run to what is promised. Options: `as: "ignored"` leaves stdout out, `as: "header"` keeps only a
 * CSV's header, `prose` lists columns of free wording, and `stderr` notes whether anything was written there.
 */
export function observe(line, { code, stdout, stderr }, options) {
  const error = parseJson(stderr.trimEnd().split("\n").at(-1))?.error;
  return {
    exit: code,
    ...(error && { error: error.code }),
    ...(options.stderr && { stderr: stderr !== "" }),
    ...stdoutOf(line, stdout, options),
  };
}

const typesByPath = (fields = {}) =>
  new Map(
    Object.entries(fields).flatMap(([types, paths]) =>
      paths.split(" ").map((path) => [path, types.split("|")]),
    ),
  );

function brokenFields(then, now) {
  const current = typesByPath(now);
  return [...typesByPath(then)].flatMap(([path, was]) => {
    const is = current.get(path);
    if (!is) return `${path} is gone`;
    // A field that was only ever null has shown no type.
    const fits = (type) =>
      was.includes(type) || was.join() === "null" || (type === "null" && TIMED.test(path));
    return is.every(fits) ? [] : `${path} was ${was.join("|")}, and is ${is.join("|")}`;
  });
}

function brokenRows(then, now = []) {
  if (then.length !== now.length) return [`there were ${then.length} rows, and there are ${now.length}`];
  return then.flatMap((row, at) => {
    const [was, is] = [row, now[at].slice(0, row.length)].map((cells) => JSON.stringify(cells));
    return was === is ? [] : `row ${at + 1} was ${was}, and is ${is}`;
  });
}

/** A gate lists its rows worst first, whatever order was recorded. A header has no severity, so it stays on top. */
const worstFirst = (a, b) => SEVERITIES.indexOf(a[2]) - SEVERITIES.indexOf(b[2]);

/** How one line's run breaks a script that relies on the recorded one. New fields and last columns do not. */
export function brokenLine(then, now, line = "") {
  if (!now) return ["the script no longer has this line"];
  const rows = line.includes("--fail-on") ? then.rows?.toSorted(worstFirst) : then.rows;
  return [
    ...["exit", "error", "stderr"]
      .filter((key) => key in then && then[key] !== now[key])
      .map((key) => `${key} was ${then[key]}, and is ${now[key]}`),
    ...brokenFields(then.json, now.json),
    ...brokenFields(then.ndjson, now.ndjson),
    ...(rows ? brokenRows(rows, now.rows) : []),
    ...(then.header ? brokenRows([then.header], [now.header ?? []]) : []),
  ];
}

/** Everything in a recording that no longer holds, a sentence each. */
export function brokenPromises(then, now) {
  const flags = Object.entries(then.flags).flatMap(([command, names]) => {
    const current = now.flags[command]?.split(" ");
    if (!current) return `${command} is gone`;
    const recorded = names.split(" ");
    // A wrapped line of help can start with the name of a flag, which was then recorded again, without its `=`.
    return recorded
      .filter((name) => name && !current.includes(name) && !recorded.includes(`${name}=`))
      .map((name) => `${command} has lost ${name}`);
  });
  const lines = Object.entries(then.scenes).flatMap(([scene, recorded]) =>
    Object.entries(recorded).flatMap(([line, entry]) =>
      brokenLine(entry, now.scenes[scene]?.[line], line).map((what) => `${scene}: ${line}: ${what}`),
    ),
  );
  return [...flags, ...lines];
}
