const FILTERS = ["failure", "error", "difference"].map(
  (flag) => `
body:has(#${flag}:checked) :is(.unfiltered, .measured .case:not(.${flag})),
body:has(#${flag}:checked) :is(section, .group):not(:has(.${flag}, .candidate)) { display: none }
body:has(#${flag}:checked):not(:has(.${flag})) .no-match { display: block }`,
);

export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --well: #f5f6f8; --line: #dfe2e8; --ink: #1b1f27; --dim: #5d6675;
  --good: #116b3a; --good-bg: #e0f4e7; --good-mark: #a9e5bf;
  --bad: #b0231c; --bad-bg: #fdeae8; --bad-mark: #f9c0ba;
  --warn: #7d5200; --warn-bg: #fcf2d6;
  --without: #7f8896; --alone: #2563d9; --together: #c2590c;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #111418; --card: #1a1e25; --well: #13161b; --line: #2e343f; --ink: #e4e7ec; --dim: #9aa3b2;
    --good: #6fd99a; --good-bg: #152e21; --good-mark: #1f5c39;
    --bad: #ff958c; --bad-bg: #371c1c; --bad-mark: #752b28;
    --warn: #ecc468; --warn-bg: #322913;
    --without: #8b94a3; --alone: #6ea4ff; --together: #f5a054;
  }
}
* { box-sizing: border-box }
body { margin: 0; background: var(--page); color: var(--ink); overflow-wrap: anywhere;
  font: 14px/1.5 Inter, system-ui, -apple-system, "Segoe UI", sans-serif }
header, main { max-width: 1200px; margin: 0 auto; padding: 0 24px }
header, .skills { display: flex; flex-wrap: wrap; gap: 4px 24px; align-items: baseline; justify-content: space-between }
header { padding-top: 14px }
header .note { margin: 0 }
.skills { margin-top: 44px }
main { padding-bottom: 64px }
section { margin-top: 16px }
nav ~ section { margin-top: 44px }
h1, h2, h3, h4, h5, p, ul { margin: 0 }
h1 { font-size: 18px; font-weight: 650 }
h1 .dim { font-weight: 400; margin-left: 4px }
h2 { font-size: 21px; font-weight: 650 }
h2 code { font-size: 13px; font-weight: 400 }
h3 { font-size: 15px; font-weight: 600; margin-bottom: 8px }
h4, h5, th, .head { font-size: 12px; font-weight: 600; color: var(--dim) }
h5 { margin: 10px 0 4px }
a { color: var(--alone); font-weight: 550; text-decoration: none }
a:hover { text-decoration: underline }
code, .text, .diff { font: 12.5px/1.55 var(--mono) }
.dim, .note { color: var(--dim) }
.note { font-size: 12.5px; margin-top: 8px }
h2 + .note { font-size: 14px; margin-top: 2px }
.commands { display: flex; flex-wrap: wrap; gap: 0 24px }
.command { margin-top: 6px }
.command span { margin-right: 8px; color: var(--dim); font-weight: 550 }
.command code { display: inline-block; padding: 2px 8px; border: 1px solid var(--line); border-radius: 5px; background: var(--well); user-select: all }
.morning h2 { font-size: 18px }
.morning h3 { margin: 8px 0 0 }
.morning ul { list-style: none; padding: 0 }
.morning li { padding-top: 4px }
.morning .badge { margin-right: 6px }
.told { margin-top: 14px }
.told h4 { margin-bottom: 2px; font-size: 14px; color: var(--ink) }
.told ul { padding-left: 18px }
.told .diff { margin: 4px 0 6px }
.is-good { color: var(--good) } .is-bad { color: var(--bad); font-weight: 550 } .is-warn { color: var(--warn) }
.answers { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 2px 12px; margin: 6px 0 0; padding: 8px 10px; border-radius: 6px; background: var(--well); font-size: 13px }
.answers dt { font-weight: 550; white-space: nowrap }
.answers dd { margin: 0; white-space: pre-wrap; max-height: 6em; overflow: auto }

.filters { display: flex; padding: 3px; border-radius: 9px; background: var(--page); border: 1px solid var(--line) }
.filters label { padding: 4px 12px; border-radius: 6px; cursor: pointer; color: var(--dim); font-weight: 500; white-space: nowrap }
.filters input { position: absolute; opacity: 0 }
.filters label:has(:checked) { background: var(--ink); color: var(--card) }
.filters label:has(:focus-visible) { outline: 2px solid var(--alone); outline-offset: 1px }

.card, .candidate, .cases, .history { background: var(--card); border: 1px solid var(--line); border-radius: 10px; margin-top: 12px }
.card { padding: 14px 18px }
.group { margin-top: 22px }
.group > h3 { margin-bottom: -4px }
.columns, .panes { display: grid; gap: 0 14px; grid-template-columns: repeat(auto-fit, minmax(min(100%, 440px), 1fr)) }
.panes { grid-template-columns: repeat(auto-fit, minmax(min(100%, 260px), 1fr)) }
.candidate .columns { column-gap: 28px }
.points { margin-top: 12px }
.points ul { padding-left: 18px }
.alert, .warning { margin-top: 12px; padding: 10px 14px; border-radius: 8px; background: var(--warn-bg) }
.alert h4 { color: var(--warn) }
.judged { margin-top: 12px; padding-left: 12px; border-left: 3px dotted var(--without) }
.checks ul { list-style: none; padding: 0; font-size: 13px }
.checks li { margin-top: 3px }
.checks .badge, :is(td, summary > span:not(.name)) > .badge:first-child { margin-left: 0 }
.conflict { margin-top: 12px; border-top: 1px solid var(--line) }

.scroll { overflow-x: auto }
.columns > div > .scroll:first-child, p + .scroll { margin-top: 10px }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal }
th, td { padding: 6px 12px 6px 0; text-align: left }
td { border-top: 1px solid var(--line) }
.history td { vertical-align: top }
.history td:first-child { white-space: nowrap; color: var(--dim) }
.badge, .score { display: inline-block; padding: 1px 8px; border-radius: 6px; white-space: nowrap; font-weight: 550 }
.badge { margin-left: 6px; font-size: 11.5px; vertical-align: middle }
.score { min-width: 48px; text-align: center; font-size: 13px; font-variant-numeric: tabular-nums }
.plain { color: var(--dim); box-shadow: inset 0 0 0 1px var(--line) }
.good { color: var(--good); background: var(--good-bg) }
.bad { color: var(--bad); background: var(--bad-bg) }
.warn { color: var(--warn); background: var(--warn-bg) }

.without { --arm: var(--without) } .alone { --arm: var(--alone) } .together { --arm: var(--together) }
.keys { float: right; margin-top: -29px; display: flex; gap: 14px; font-size: 12.5px }
.key { white-space: nowrap }
.key::before { content: ""; display: inline-block; width: 9px; height: 9px; margin-right: 6px; border-radius: 50%; background: var(--arm) }
.keys .without::before { width: 14px; height: 2px; border-radius: 0; vertical-align: middle }
.rate { display: inline-flex; align-items: center; gap: 4px; white-space: nowrap }
.rate b { width: 40px; font-weight: 600 }
.rate svg { width: 100px; height: 12px }
.rate .dim { font-size: 12px; margin-left: 2px }
.chart { display: block; width: 100%; max-height: 300px }
svg path { fill: none; stroke-linecap: round }
svg circle { fill: var(--arm); stroke: var(--arm) }
svg text { fill: var(--dim); font-size: 11px }
svg text.hash { font-family: var(--mono) }
svg text:is(.active, .queued) { fill: var(--ink); font-weight: 600 }
svg .gate { fill: var(--card); stroke-width: 2 }
svg :is(.grid, .track) { stroke: var(--line) }
svg .track { stroke-width: 2 }
svg .range { stroke: var(--arm); stroke-width: 6; opacity: .3 }
svg .line { stroke: var(--arm); stroke-width: 1.5 }
svg .line.queued { stroke-dasharray: 4 5 }
svg .floor { stroke: var(--without); stroke-width: 1.5 }
svg .break { stroke: var(--dim); stroke-dasharray: 1 4 }

summary, .head { display: flex; align-items: center; padding: 9px 16px }
summary { cursor: pointer; list-style: none }
summary::-webkit-details-marker { display: none }
summary::before, .head::before { content: ""; flex: none; width: 6px; height: 6px; margin-right: 12px }
summary::before { border: solid var(--dim); border-width: 0 1.5px 1.5px 0; rotate: -45deg }
[open] > summary::before { rotate: 45deg }
.candidate > summary > span { min-width: 0 }
.candidate > summary b { font-size: 16px }
.summary { margin-left: 10px; font-weight: 600 }
.why { display: block; color: var(--dim); overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.candidate[open] > summary { padding-bottom: 0 }
[open] > summary .why { display: none }
.more > summary { color: var(--dim); font-weight: 550 }
.body > .more > summary { padding: 12px 0 0 }
.body { padding: 0 18px 14px }
.case, .cases > .more { border-top: 1px solid var(--line) }
.case > summary, .head { padding-block: 6px }
.case > summary:hover { background: var(--well) }
.case > summary > span, .head > span { flex: 0 1 140px; min-width: 64px }
.case > summary > .name, .head > .name { flex: 0 1 440px }
.text, .diff > div { white-space: pre-wrap; tab-size: 4 }
.text { margin-top: 4px; padding: 8px 10px; max-height: 340px; overflow: auto; border-radius: 6px; background: var(--well) }
.step { margin: 4px 0; padding-left: 10px; border-left: 2px solid var(--line); font-size: 12.5px; color: var(--dim) }
.step code { margin-left: 6px }

.diff { border: 1px solid var(--line); border-radius: 8px; overflow: hidden }
.diff > div { position: relative; padding: 1px 12px 1px 28px; min-height: 1.55em }
.diff > :is(.place, .binary) { padding: 4px 12px; background: var(--well); font-weight: 600 }
.same { color: var(--dim) }
.removed { background: var(--bad-bg) } .added { background: var(--good-bg) }
.removed::before, .added::before { position: absolute; left: 12px }
.removed::before { content: "-" } .added::before { content: "+" }
del, ins { text-decoration: none; border-radius: 3px }
del { background: var(--bad-mark) } ins { background: var(--good-mark) }

.no-match { display: none }
${FILTERS.join("")}
@media (max-width: 700px) {
  header, main { padding-inline: 10px }
  .card, .body, summary, .head { padding-inline: 10px }
  .summary { display: block; margin: 0 }
  .command span { display: block }
  .command code { padding-inline: 4px; font-size: 11px }
  .case > summary, .head { position: relative; flex-wrap: wrap; padding-left: 28px }
  .case > summary::before, .head::before { position: absolute; left: 10px; top: 14px }
  .case > summary > .name, .head > .name { flex: 1 0 100% }
  .case > summary > span, .head > span { flex: 1 1 0 }
  .case .badge { white-space: normal }
  .history td:first-child { white-space: normal }
  .history td:last-child, .study td { overflow-wrap: anywhere }
  .keys { float: none; margin: 0 }
  .filters label { padding-inline: 8px }
  .rate svg { display: none }
  .rate { flex-wrap: wrap; gap: 0 }
  th, td { padding-right: 6px }
}
@media print { .filters { display: none } }
`;
