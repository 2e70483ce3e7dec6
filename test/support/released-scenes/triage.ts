// Scenes of the released script: triage, baselines and tickets, from one scan to the next.

const SHOP = "--domain shop.acme.example";
const SLA = "--sla critical=7d,high=14d";
/** The last column of a gate or a diff says why a finding is new. */
const [GATE_NOTE, DIFF_NOTE] = [{ prose: [7] }, { prose: [8] }];

export async function figures({ run, call, json, columns }) {
  await json(
    "vulns stats",
    `vulns stats ${SHOP} --skip-repeats --match loose --include-dependencies ${SLA}`,
    "scans diff latest",
    `scans diff latest ${SHOP} --match loose --only new`,
    "vulns update 61 --status snoozed --until 7d --note Accepted",
    "vulns stats --scan latest",
    "vulns history 61",
    `vulns check ${SHOP} ${SLA}`,
  );
  await columns(`vulns stats ${SLA}`);
  await call("pentestctl vulns stats --jq .total");
  await call("pentestctl vulns stats --skip-repeats --jq .total");
  await call("pentestctl vulns stats --skip-repeats --match loose --jq .total");
  await call("pentestctl vulns history 61 --format csv", { prose: [1, 3] });
  await call("pentestctl scans diff latest --format csv", DIFF_NOTE);
  await call("pentestctl scans diff latest --match loose --only gone", DIFF_NOTE);
  await call(`pentestctl vulns check ${SHOP} --sla critical=14d --format csv`);
  await run(
    `pentestctl vulns report ${SHOP} --skip-repeats --match loose ${SLA} --output findings.html --json`,
  );
  await run("pentestctl vulns report --include-dependencies --output findings.md --json");
  await run("pentestctl vulns report --output findings.pdf --json");
  await run(
    "pentestctl scans diff latest --match loose --only gone | pentestctl vulns retest - --dry-run --json",
  );
}

export async function baselines({ run, call, json, file, keep }) {
  await run(`pentestctl scans baseline latest ${SHOP} --include-earlier --output baseline.json --json`);
  keep("baseline.json");
  await run("pentestctl scans baseline latest --output -");
  const check = `pentestctl vulns check ${SHOP} --fail-on low`;
  await run(`${check} --match loose --baseline baseline.json --report json=verdict.json --json`);
  await run("cat verdict.json");
  file("damaged.json", "{");
  await run(`${check} --baseline damaged.json --json`);
  await run(`${check} --baseline missing.json --json`);
  await run(`${check} --baseline scan_missing --json`);

  await call("pentestctl scans list --jq '.[1].id'", { save: { EARLIER: (id) => id } });
  const gate = 'vulns check --scan latest --fail-on low --baseline "$EARLIER"';
  await json('scans diff "$EARLIER" latest', gate, `${gate} --match loose`);
  await call(`pentestctl ${gate} --format csv`, GATE_NOTE);
  await call(`pentestctl ${gate} --match loose --format csv`, GATE_NOTE);
}

export async function repeatedTickets({ call, json }) {
  const latest = "--scan latest --min-severity high --provider jira";
  const repeats = `${latest} --skip-repeats --match loose --carry-triage`;
  await json(
    "tickets push 41 --provider jira --yes",
    "vulns update 44 --status not_affected",
    `tickets preview ${repeats}`,
    `tickets push ${repeats} --dry-run`,
    `tickets list ${latest} --include-repeats --match loose`,
  );
  await call(`pentestctl tickets preview ${repeats} --format csv`, { prose: [11] });
  // One at a time, so that the tickets are numbered in the order of the rows.
  await call(`pentestctl tickets push ${repeats} --only create --concurrency 1 --yes --format csv`, {
    prose: [4],
  });
  await json(`tickets push ${repeats} --yes`, "tickets list --all --provider jira");
  await call(`pentestctl tickets list ${latest} --format csv`, { prose: [7] });
  await call(`pentestctl tickets list ${latest} --include-repeats --match loose --format csv`, {
    prose: [7],
  });
  await json("vulns update 41 --status in_progress --include-repeats --match loose --yes");
}

/** The CI recipe, on a repository in which one finding is reworded and another gets worse. */
export async function newFindings({ run, call, json, ended }) {
  const start = "pentestctl scans start --repo acme/payments-api --jq .scan_id";
  await call(start, { save: { FIRST: (id) => id } });
  await ended("FIRST");
  await run('pentestctl scans baseline "$FIRST" --output known.json');
  await call(`${start} --focus 'sandbox:drift sandbox:worse'`, { save: { SCAN: (id) => id } });
  await ended("SCAN");

  const gate = 'pentestctl scans wait "$SCAN" --fail-on high';
  await run(`${gate} --baseline known.json --include-dependencies --json`);
  await call(`${gate} --baseline "$FIRST" --include-dependencies --format csv`, GATE_NOTE);
  await call(`${gate} --baseline "$FIRST" --match loose --format csv`, GATE_NOTE);
  await call(`${gate} --baseline latest --json`);
  const dismiss = 'vulns update --scan "$FIRST" --where-severity critical --status ignored';
  await json(`${dismiss} --dry-run`, `${dismiss} --yes`);
  await call(`${gate} --carry-triage --match loose --json`);
  await run(
    `GITHUB_STEP_SUMMARY=summary.md ${gate} --baseline known.json --carry-triage --match loose --report github --report junit=gate.xml --report markdown=gate.md --report json=gate.json`,
    { ...GATE_NOTE, stderr: true },
  );
  await run("ls gate.json gate.md gate.xml summary.md");
  await run("cat gate.json");
  await run("grep -oE '<(testsuite|testcase|failure|skipped)\\b' gate.xml");
  await json(
    'vulns check --repo acme/payments-api --fail-on high --baseline "$FIRST" --carry-triage --match loose --include-dependencies',
  );
}

/** The folder that is uploaded. A released baseline is of its scan, so it must stay as it is. */
export const APP = { "app/index.js": 'console.log("Hello");\n', "app/package.json": '{"name":"app"}\n' };

export async function uploads({ run, file, keep }) {
  for (const [name, content] of Object.entries(APP)) file(name, content);
  const start = "pentestctl scans start --source app";
  await run(`${start} --dry-run --json`);
  await run(`${start} --yes --wait --json`, { save: { SCAN: ({ id }) => id } });
  await run('pentestctl scans baseline "$SCAN" --output baseline-upload.json --json');
  keep("baseline-upload.json");
  await run(
    `${start} --yes --idempotency-key run-2 --fail-on low --include-dependencies --baseline baseline-upload.json --json`,
  );
  keep("config/uploads.json");
}

export async function retests({ call, json }) {
  await json("vulns retest 1 --dry-run", "vulns retest 1", "vulns retest --status in_progress --wait --yes");
  await call("pentestctl vulns retest 1 --wait --yes --format csv", { prose: [9] });
  await json("vulns retest 3 --yes");
}

export async function evidence({ run, json, columns, file }) {
  file("password.txt", "correct horse battery\n");
  await run("pentestctl vulns share 1 --secret-file password.txt --yes --json");
  await run("pentestctl vulns screenshot 1 0 --output proof.png");
  await columns("vulns evidence 1", "vulns shares 1");
  await json(
    "vulns evidence 1",
    "vulns shares 1",
    "vulns unshare 1 --yes",
    "vulns fix-pr 1 --yes",
    "vulns detach-pr 1 --yes",
  );
}
