import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import which from "which";
import { testWith } from "../support/processes.ts";
import { rewrite, serve } from "../support/servers.ts";
import { withToken } from "../support/world.ts";

const FIELDS =
  `id display_number title severity status target method endpoint cvss cve cwe finding_type scan_id created_at
  description impact technical_analysis evidence poc_description poc_script_code remediation_steps fix_pr_url code_file
  snoozed_until original_severity severity_override_reason status_note dependency_metadata code_locations`.split(
    /\s+/,
  );

const OUR_TAGS =
  `html head meta title style body header section article h1 h2 h3 h4 h5 nav p br code pre ul li dl dt dd div span a b i
  figure figcaption table thead tbody tr th td`.split(/\s+/);

const payloads = (url) => [
  `<script>fetch("${url}/script")</script><img src="${url}/img" onerror="alert(1)"><svg onload=alert(1)>`,
  `"'></title></style></pre></table><iframe src="${url}/frame"></iframe><link rel=stylesheet href="${url}/css"><!--`,
  `critical" style="background:url(${url}/style)" onmouseover="alert(1)`,
  `<meta http-equiv="refresh" content="0;url=${url}/away"><base href="${url}"><plaintext>`,
  "javascript:alert(1)//&lt;b&gt;",
  `![a](${url}/image) [b](javascript:alert(1)) <${url}/auto> __proto__ ..\\..\\x`,
  `\u202Eevil\x1b[2J\0 ${"W".repeat(3000)}`,
];

/** Opens a report with its policy switched off, so that the escaping alone must hold. */
async function open(path) {
  const browser = await chromium.launch({ executablePath: which.sync("chromium") });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ bypassCSP: true });
  const seen = [];
  page.on("request", (request) => seen.push(request.url()));
  page.on("dialog", (dialog) => seen.push("a dialog") && dialog.dismiss());
  await page.goto(pathToFileURL(path).href);
  return { page, seen };
}

const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

testWith(
  ["chromium"],
  "with attack payloads in every field, a report loads and runs nothing, and shows them as text",
  async () => {
    const reached = [];
    const attacks = payloads(await serve(({ url }, _, response) => reached.push(url) && response.end()));
    const world = await withToken({ findings: attacks.length });
    const poisoned = (text) => ({
      ...Object.fromEntries(FIELDS.map((field) => [field, text])),
      [text]: `${text}\n${text}`,
      // The tool refuses an id with a blank or a slash.
      id: text.replace(/[^!-~]|[/\\]/g, "").slice(0, 99),
    });
    const records = attacks.map(poisoned);
    world.tap.on(/vulnerabilities\//, ({ line }) => ({
      json: records.find(({ id }) => decodeURIComponent(line).endsWith(id)),
    }));
    world.tap.on(
      /vulnerabilities\?/,
      rewrite((page) => ({ ...page, items: records })),
    );
    const path = world.file("report.html");
    await world.ok(`vulns report --sla high=1d --no-include-dependencies --output ${path}`);

    const { page, seen } = await open(path);
    const found = await page.evaluate(() => {
      const all = [...document.querySelectorAll("*")];
      return {
        tags: all.map(({ localName }) => localName),
        attributes: all.flatMap(({ attributes }) =>
          [...attributes].map(({ name, value }) => `${name}=${value}`),
        ),
        articles: [...document.querySelectorAll("article")].map(({ textContent }) => textContent),
      };
    });
    expect([seen, reached]).toEqual([[pathToFileURL(path).href], []]);
    expect(found.tags.filter((tag) => !OUR_TAGS.includes(tag))).toEqual([]);
    expect(
      found.attributes.filter((one) =>
        /^(on|src)|^href=(?!#(finding|part)-\d+$)|^style=(?!(width:[\d.]+%|height:[\d.]+rem)$)|alert|http:/.test(
          one,
        ),
      ),
    ).toEqual([]);
    expect(found.articles.length).toBe(attacks.length);
    for (const attack of attacks.slice(0, -1)) {
      expect(found.articles.join().split(attack).length, attack).toBeGreaterThan(FIELDS.length - 2);
    }
    expect(found.articles.join()).not.toMatch(/\u202E|[^\P{Cc}\n]/u);
    expect(await overflow(page)).toBe(0);
  },
);

testWith(
  ["chromium"],
  "a report has its charts on screen, on a phone and in print, and a policy that forbids loading",
  async () => {
    const world = await withToken({ releases: 2, findings: 10 });
    const path = world.file("report.html");
    await world.ok(`vulns report --scan latest --sla critical=1h --output ${path}`);
    const { page } = await open(path);
    expect(await page.locator("meta[http-equiv]").getAttribute("content")).toMatch(
      /^default-src 'none'; style-src 'unsafe-inline';/,
    );
    expect(await page.locator("h2").allTextContents()).toEqual([
      "Summary",
      "Tests that were run",
      "Open for longer than the limit",
      "Open vulnerabilities at a glance",
      "Fixed",
      "Accepted risks",
      "The vulnerabilities in full",
    ]);

    const { by_severity } = (await world.ok("vulns stats --scan latest --json")).json;
    const widths = await page
      .locator(".charts figure")
      .first()
      .locator(".bar i")
      .evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().width));
    const shares = (values) => values.map((value) => Math.round((value / Math.max(...values)) * 20));
    expect(shares(widths)).toEqual(shares(Object.values(by_severity)));

    await page.setViewportSize({ width: 390, height: 800 });
    expect(await overflow(page)).toBe(0);
    await page.emulateMedia({ media: "print" });
    await page.setViewportSize({ width: 680, height: 994 });
    // The printable area of A4 holds the whole summary.
    expect([await overflow(page), (await page.locator(".page").first().boundingBox()).y < 994]).toEqual([
      0,
      true,
    ]);
    expect(
      (await page.pdf({ format: "A4" })).toString("latin1").match(/\/Type \/Page\b/g).length,
    ).toBeLessThan(10);
  },
);
