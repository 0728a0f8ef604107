import { createHash } from 'node:crypto';
import type { Report } from '../model/report.js';
import { writeCellPanel } from './html/cell-panel.js';
import { writeGrid } from './html/grid.js';
import { html, type Markup, trusted } from './html/markup.js';
import { SCRIPT } from './html/script.js';
import { writePaste, writeSection } from './html/sections.js';
import { writeSource } from './html/source.js';
import { STYLE } from './html/style.js';
import { remark, type Section } from './summary/item.js';
import { buildOpening, buildSections } from './summary/sections.js';
import { totalsOf, verdictOf } from './summary/verdict.js';

const MOST_DIFFERENCES = 200;

/** One page that needs no network. Only its own style and script, named by their hashes, are allowed to run. */
export function renderHtml(report: Report): string {
  const { symbol, tone, meaning, notes } = verdictOf(report);
  const policy = `default-src 'none'; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}; base-uri 'none'; form-action 'none'`;
  const indexes = new Map(report.cells.map(({ id }, index) => [id, index]));
  const write = (section: Section): Markup => writeSection(section, indexes);
  const { origin } = report;
  const sections = buildSections(report, { allPins: true, mostDifferences: MOST_DIFFERENCES });
  const notices = { heading: 'Notices', items: report.notices.map((notice) => remark([notice])) };
  const started = report.startedAt.replace(/^(.{10})T(.{5}).*Z$/, '$1 $2 UTC');
  return html`<!doctype html>
<html lang="en" data-tfmatrix>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${symbol} ${origin?.repository ?? 'tfmatrix'}: ${meaning}</title>
<style>${trusted(STYLE)}</style>
</head>
<body>
<header>
<p class="quiet">${origin && html`<strong>${origin.repository}</strong>${origin.commit && html` at <code>${origin.commit}</code>`}, folder <code>${origin.folder}</code> · `}tfmatrix ${report.tfmatrix}${started && ` · ${started}`}</p>
<h1><span class="${tone}" aria-hidden="true">${symbol}</span> ${meaning}</h1>
${notes.map((note) => html`<p>${note}</p>`)}
<p>${totalsOf(report)}</p>
</header>
<main>
${buildOpening(report).map(write)}
${report.cells.length > 0 && writeGrid(report)}
${sections.map(write)}
${writeSource(report)}
${notices.items.length > 0 && write(notices)}
${report.command && html`<section><h2>Repeat this run</h2>${writePaste(report.command)}</section>`}
</main>
${writeDialog()}
${report.cells.map((cell, index) => html`<template id="cell-${index}">${writeCellPanel(cell, report)}</template>\n`)}
<script>${trusted(SCRIPT)}</script>
</body>
</html>
`.markup;
}

function writeDialog(): Markup {
  return html`<dialog aria-labelledby="panel-title"><div class="sheet">
<button type="button" class="close">Close</button><div id="panel"></div>
</div></dialog>`;
}

function hashOf(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}
