/** Narrow columns, under versions that are written upright. */
function upright(table: string): string {
  return `${table} th[scope=col] { padding: 0; vertical-align: bottom; }
${table} th[scope=col] span { display: inline-block; writing-mode: vertical-rl; rotate: 180deg; }
${table} .cell { width: 1.75rem; font-size: .85rem; }`;
}

export const STYLE = `
:root {
  --page: #fff; --raised: #f5f6f8; --text: #1c2128; --quiet: #59626e; --line: #d8dce2;
  --good: #13702f; --bad: #c21f2b; --warn: #8a5a00; --band: #eaf2fe; --edge: #6c9be0; --link: #0a5bc4;
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #11151b; --raised: #1b212a; --text: #e4e9ef; --quiet: #9ba5b2; --line: #323a46;
    --good: #5fd17c; --bad: #ff8a85; --warn: #e5b44d; --band: #172740; --edge: #4672b3; --link: #7db4ff;
  }
}
* { box-sizing: border-box; }
[hidden], html:not(.scripted) :is(.filters, .copy, .hint, .to-cells) { display: none !important; }
body {
  margin: 0 auto; padding: 1.5rem 1.5rem 4rem; max-width: 72rem; overflow-wrap: break-word;
  background: var(--page); color: var(--text); font: 15px/1.5 system-ui, sans-serif;
}
h1 { margin: 0 0 .3rem; font-size: 1.5rem; line-height: 1.3; }
header .quiet { font-size: .87rem; }
h2 { margin: 2rem 0 .75rem; padding-bottom: .3rem; border-bottom: 1px solid var(--line); font-size: 1.05rem; }
h3 { margin: 1.5rem 0 .5rem; font-size: .95rem; }
p, ul, dl, dd, pre { margin: 0; padding: 0; }
ul { list-style: none; }
a { color: var(--link); }
code, pre, small { font: .87em/1.5 var(--mono); }
code { padding: .1em .3em; border-radius: 4px; background: var(--raised); overflow-wrap: anywhere; }
button, input, select { color: inherit; font: inherit; }
input, select, .copy, .close { padding: .2rem .55rem; border: 1px solid var(--line); border-radius: 6px; background: var(--page); }
button:enabled { cursor: pointer; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 1px; }
.good { color: var(--good); } .bad { color: var(--bad); } .warn { color: var(--warn); } .quiet { color: var(--quiet); }

.new {
  display: inline-block; padding: 0 .4em; border-radius: 4px; background: var(--text); color: var(--page);
  font-size: .72rem; font-weight: 700; line-height: 1.45; vertical-align: .1em; white-space: nowrap;
}
.alert { margin-top: .6rem; padding: .3rem .6rem; border-left: 3px solid var(--warn); background: var(--raised); font-size: .87rem; }
.alert summary { list-style: none; }
.more { color: var(--link); text-decoration: underline; }

#results { margin-top: 1rem; }
.filters, .legend { display: flex; flex-wrap: wrap; gap: .3rem 1.25rem; color: var(--quiet); font-size: .87rem; }
.filters :is(input, select) { margin-left: .25rem; color: var(--text); }
.scroll { margin: .5rem 0; width: fit-content; max-width: 100%; max-height: max(75vh, min(100vh, 24rem)); overflow: auto; position: relative; }
/* A background alone leaves the gap between the header rows clear. */
.scroll thead { position: sticky; top: 0; z-index: 2; background: var(--page); box-shadow: inset 0 0 0 10rem var(--page); }
table { border-spacing: 0 6px; white-space: nowrap; }
th, td { padding: 0; }
thead th { padding: 0 .55rem; font-size: .82rem; font-weight: 600; }
th[scope=colgroup] { border-bottom: 1px solid var(--line); color: var(--quiet); font-weight: 400; text-align: left; }
th[scope=colgroup] span { position: sticky; left: calc(var(--names, 0px) + .55rem); }
[data-tool=terraform] + th[data-tool=tofu] { border-left: 1px solid var(--line); }
.scroll tr > :first-child { position: sticky; left: 0; z-index: 1; background: var(--page); box-shadow: 0 3px var(--page), 0 -3px var(--page); }
tbody th { padding-right: 1.25rem; font-weight: 500; line-height: 1.25; text-align: left; }
tbody th > * { display: block; max-width: min(24rem, 40vw); width: max-content; white-space: normal; }
.axis { display: inline-block; color: var(--quiet); font-weight: 400; }
small { color: var(--quiet); font-size: .75rem; }
tbody td { text-align: center; }
.migration { overflow-x: auto; }
.migration :is(td, thead th) { padding: 0 1.25rem 0 0; text-align: left; }
.tests td { padding-right: 1rem; text-align: left; vertical-align: top; white-space: normal; }
.tests td:first-child { white-space: nowrap; }
.in, .swatch { border: solid var(--edge); border-width: 1px 0; background: var(--band); }
.from, .swatch { border-left-width: 1px; border-top-left-radius: 10px; border-bottom-left-radius: 10px; }
.to, .swatch { border-right-width: 1px; border-top-right-radius: 10px; border-bottom-right-radius: 10px; }
.swatch { display: inline-block; width: 1.8rem; height: .95rem; vertical-align: -.15rem; }
.cell { width: 2.5rem; height: 1.9rem; padding: 0; border: 0; border-radius: 7px; background: none; position: relative; }
.cell.bad { background: var(--bad); color: var(--page); font-weight: 700; }
.cell .new {
  position: absolute; top: -.4rem; left: 50%; translate: -50%; padding: 0 .25em;
  box-shadow: 0 0 0 1px var(--page); font-size: .6rem; line-height: 1.25;
}
.cell:enabled:hover { box-shadow: 0 0 0 1px currentColor; }
.cell:disabled { opacity: .18; }
.cell sup { position: absolute; color: var(--quiet); line-height: 1; }
${upright('.upright-on-desktop')}
.hint { margin-top: .3rem; font-size: .87rem; }

.to-cells { font-size: .8rem; font-weight: 400; white-space: nowrap; }
summary { cursor: pointer; }
.fold[open] > summary { margin-bottom: .75rem; }
.fold > summary { margin-top: 2rem; padding-bottom: .3rem; border-bottom: 1px solid var(--line); }
.fold h2 { display: inline; border: 0; }
.fold h2 .quiet { font-weight: 400; }
.items > li { display: grid; grid-template-columns: 1.9rem minmax(0, 1fr); margin: .3rem 0; }
.items > li:has(dl) { margin-bottom: 1rem; }
.items > li:has(dl) p { font-weight: 600; }
.symbol { text-align: center; padding-right: .4rem; white-space: nowrap; }
dl { display: grid; grid-template-columns: minmax(5rem, max-content) minmax(0, 1fr); gap: .25rem 0; margin: .3rem 0; align-items: baseline; }
dl.bare { grid-template-columns: 0 minmax(0, 1fr); }
dt { grid-column: 1; padding-right: .6rem; color: var(--quiet); font-size: .87rem; }
dd { grid-column: 2; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; }
.paste { display: flex; gap: 1rem; align-items: baseline; width: fit-content; max-width: 100%; padding: .25rem .3rem .25rem .6rem; }
.paste, .log { border-radius: 6px; background: var(--raised); }
.copy { flex: none; padding: 0 .45rem; color: var(--quiet); font-size: .75rem; }
.source { margin: .4rem 0; }
.source > div { display: flex; gap: 1rem; margin-top: 2px; padding: .1rem .6rem .1rem 0; border-left: 3px solid var(--good); }
.source > .unreached { border-color: var(--warn); background: var(--raised); }
.source > dl { margin: .4rem 0 .8rem 1rem; }
.source pre { flex: 1; min-width: 0; tab-size: 2; }
.source small { flex: none; }
.reached { color: var(--quiet); }
[data-line] { display: block; padding-left: 4rem; position: relative; }
[data-line]::before { content: attr(data-line); position: absolute; left: 0; width: 3rem; color: var(--quiet); text-align: right; }

dialog {
  inset: 0 0 0 auto; width: min(44rem, 100%); max-width: none; height: 100%; max-height: none; margin: 0; padding: 0;
  border: 0; border-left: 1px solid var(--line); background: var(--page); color: inherit; overscroll-behavior: contain;
}
dialog::backdrop { background: #0006; }
.sheet { min-height: 100%; padding: 1.5rem; }
.close { float: right; position: sticky; top: .75rem; margin-left: .5rem; }
dialog h2 { margin: 0; padding: 0; border: 0; font-size: 1.25rem; }
.outcome { margin: .2rem 0 1rem; font-weight: 600; }
.diagnostic { margin: .6rem 0; padding-left: .75rem; border-left: 3px solid var(--warn); }
.diagnostic.error { border-color: var(--bad); }
.detail { white-space: pre-wrap; }
.log { padding: .75rem; font-size: .78rem; }

@media (max-width: 30rem) {
  body, .sheet { padding: .75rem .75rem 2rem; }
  h1 { font-size: 1.15rem; }
  #results { margin-top: .6rem; }
  .filters { flex-wrap: nowrap; gap: .5rem; }
  .filters label { flex: 1; min-width: 0; }
  .filters :is(input, select) { display: block; width: 100%; height: 2rem; margin: 0; }
  tbody th { padding-right: .4rem; font-size: .87rem; }
  ${upright('.upright-on-phone')}
  dl { grid-template-columns: minmax(3.5rem, max-content) minmax(0, 1fr); }
  .paste { flex-wrap: wrap; gap: .2rem 1rem; }
}
`;
