/** The HTML report's looks. It names only fonts that a system has, since the document loads nothing. */
export const STYLE = `
:root { --ink: #1a202c; --soft: #556070; --rule: #dde2e9; --wash: #f5f7fa; --tone: #4a5568 }
* { box-sizing: border-box; -webkit-print-color-adjust: exact; print-color-adjust: exact }
html { background: #eef1f5; color: var(--ink); font: 15px/1.55 system-ui, "Segoe UI", Roboto, Helvetica, Arial, sans-serif }
body { max-width: 62rem; margin: 2rem auto; padding: 3rem; background: white; border-radius: .5rem; overflow-wrap: anywhere }
h1 { margin: 0 0 .8rem; font-size: 2rem; line-height: 1.2; letter-spacing: -.02em }
h2 { margin: 2.4rem 0 .8rem; font-size: 1.3rem }
h3 { margin: 0; font-size: 1.05rem; line-height: 1.35 }
h4, figcaption, th, dt, .headlines span { color: var(--soft); font-size: .8rem; font-weight: 600 }
h4 { margin: .9rem 0 .15rem }
h2, h3, h4, article header { break-after: avoid }
p { margin: 0 0 .6rem; orphans: 3; widows: 3 }
a { color: inherit }
body > header { padding-bottom: 1.2rem; border-bottom: 3px solid var(--ink) }
dl { display: flex; flex-wrap: wrap; gap: .5rem 2rem; margin: 0 }
dd { margin: 0 }
.critical { --tone: #8f1031 } .high { --tone: #d1431f } .medium { --tone: #e9a820 } .low { --tone: #6f9fd0 }
.lead { margin: 0; padding-left: 1.2rem; font-size: 1.05rem }
.lead li:first-child { font-weight: 600 }
.headlines { display: flex; flex-wrap: wrap; gap: .7rem; margin: 1.2rem 0 1.6rem }
.headlines div { flex: 1 1 5.5rem; padding: .6rem .8rem; border-top: 4px solid var(--tone); background: var(--wash) }
.headlines b { display: block; font-size: 1.8rem; line-height: 1.2 }
.headlines span { display: block; line-height: 1.25 }
.legend { display: flex; gap: 1.2rem; color: var(--soft); font-size: .85rem }
.legend i { display: inline-block; width: .75em; height: .75em; margin-right: .4em; background: var(--tone) }
.charts { columns: 2 18rem; column-gap: 2.5rem; margin: 1rem 0 .4rem }
figure { margin: 0; padding-bottom: 1.4rem; break-inside: avoid }
figcaption { margin-bottom: .45rem; padding-bottom: .25rem; border-bottom: 1px solid var(--rule); color: var(--ink); font-size: .95rem }
.bars { display: grid; grid-template-columns: fit-content(45%) 1fr auto; gap: .3rem .7rem; align-items: center; font-size: .85rem; line-height: 1.25 }
.bars b { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
.bar { display: flex; gap: 1px; height: .95rem }
.bar i { min-width: 2px; background: var(--tone) }
.series table { width: auto; font-size: .8rem; font-variant-numeric: tabular-nums }
.series :is(th, td) { padding: .05rem .3rem; border: 0; white-space: nowrap; vertical-align: bottom }
.series th { padding-left: 0 }
.series td { width: 4.2rem; text-align: center }
.series tr:nth-child(2) td { border-top: 1px solid var(--soft); color: var(--soft) }
.series tr:first-child td { padding-bottom: 0 }
.series i { display: block; background: #9aa5b4 }
.series td:last-child i { background: var(--ink) }
nav { display: flex; flex-wrap: wrap; gap: 0 1.2rem; margin-top: .8rem; font-size: .85rem }
.note { margin: 0; color: var(--soft); font-size: .85rem }
table { width: 100%; border-collapse: collapse; font-size: .87rem }
th, td { padding: .35rem .8rem .35rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: top }
th, td.short { white-space: nowrap }
td.long { min-width: 10rem }
td.words { overflow-wrap: break-word }
tr { break-inside: avoid }
.badge { padding: .1em .55em; border-radius: .3em; background: var(--tone); color: white; font-size: .78rem; font-weight: 600 }
.badge.medium, .badge.low { color: var(--ink) }
article { margin: 0 0 1.8rem; padding-left: 1.1rem; border-left: 4px solid var(--tone) }
article header { margin-bottom: .6rem }
article dl { break-inside: avoid; padding: .6rem .8rem; background: var(--wash); font-size: .87rem; gap: .35rem 1.6rem }
h5 { margin: .6rem 0 .1rem; font-size: .95rem; break-after: avoid }
.prose > * { margin-block: 0 .45rem }
.prose > :last-child { margin-bottom: 0 }
.prose :is(ul, ol) { padding-left: 1.4rem }
.prose blockquote { margin-inline: 0; padding-left: .8rem; border-left: 3px solid var(--rule) }
.prose th { white-space: normal }
code { font-family: ui-monospace, Consolas, "Liberation Mono", monospace }
:not(pre) > code { padding: .05em .25em; background: var(--wash); font-size: .88em }
pre { margin: 0; white-space: pre-wrap; padding: .6rem .8rem; border: 1px solid var(--rule); font: .82rem/1.5 ui-monospace, Consolas, "Liberation Mono", monospace }
h1, h3, h5, td, dd, p, pre, .bars span { overflow: clip; unicode-bidi: isolate }
@media screen and (max-width: 44rem) { body { margin: 0; padding: 1.2rem } .scrolls { overflow-x: auto } table { min-width: 36rem } }
@page { margin: 16mm 15mm 18mm; @bottom-right { content: counter(page) " / " counter(pages); color: #556070; font: 8pt sans-serif } }
@media print {
  html { background: white; font-size: 9.5pt }
  body { max-width: none; margin: 0; padding: 0 }
  a { text-decoration: none }
  nav { display: none }
  h2 { margin-top: 1.6rem }
  .page { break-before: page }
  .page > h2:first-child { margin-top: 0 }
}
`;
