import { createHash } from 'node:crypto';
import type { Report } from '../model/report.js';
import { writeCellPanel } from './html/cell-panel.js';
import { writeGrid } from './html/grid.js';
import { html, type Markup, trusted } from './html/markup.js';
import { writeMigrationTable } from './html/migration-table.js';
import { findNewFailures } from './html/news.js';
import { SCRIPT } from './html/script.js';
import { writeAlert, writeCauses, writeMinorSection, writePaste } from './html/sections.js';
import { writeSource } from './html/source.js';
import { STYLE } from './html/style.js';
import { buildMigrationTable } from './migration/table.js';
import { isMigration } from './migration/targets.js';
import { closingOf } from './summary/closing.js';
import { remark, type Section } from './summary/item.js';
import { buildSections } from './summary/sections.js';
import { totalsOf } from './summary/totals.js';
import { verdictOf } from './summary/verdict.js';

const MOST_DIFFERENCES = 200;

/** One page that needs no network. Only its own style and script, named by their hashes, are allowed to run. */
export function renderHtml(report: Report): string {
  const { symbol, tone, meaning, notes } = verdictOf(report);
  const policy = `default-src 'none'; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}; base-uri 'none'; form-action 'none'`;
  const runs = { indexes: new Map(report.cells.map(({ id }, index) => [id, index])), news: findNewFailures(report) };
  const { origin } = report;
  const { alerts, causes, minor } = arrangeSections(report);
  const migration = buildMigrationTable(report, true);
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
<h1><span class="${tone}" aria-hidden="true">${symbol}</span> ${meaning}</h1>
${notes.map((note) => html`<p>${note}</p>`)}
<p class="quiet">${totalsOf(report)}</p>
<p class="quiet">${origin && html`<strong>${origin.repository}</strong>${origin.commit && html` at <code>${origin.commit}</code>`}, folder <code>${origin.folder}</code> · `}tfmatrix ${report.tfmatrix}${started && ` · ${started}`}</p>
</header>
<main>
${alerts.map(writeAlert)}
${report.cells.length > 0 && writeGrid(report, runs.news)}
${causes.map((section) => writeCauses(section, runs))}
${migration && writeMigrationTable(migration)}
<p>${closingOf(report).join(' ')}</p>
${minor.map((section) => writeMinorSection(section, runs))}
${writeSource(report)}
${notices.items.length > 0 && writeMinorSection(notices, runs)}
${report.command && html`<section><h2>Repeat this run</h2>${writePaste(report.command)}</section>`}
</main>
${writeDialog()}
${report.cells.map((cell, index) => html`<template id="cell-${index}">${writeCellPanel(cell, report, runs.news)}</template>\n`)}
<script>${trusted(SCRIPT)}</script>
</body>
</html>
`.markup;
}

/** Short alerts go above the grid. Below it come the causes of the verdict, and then all the rest. */
function arrangeSections(report: Report): Record<'alerts' | 'causes' | 'minor', readonly Section[]> {
  const { alerts, opening, news, causes, remarks } = buildSections(report, { most: MOST_DIFFERENCES });
  // The upgrades of one scenario have no grid or table, so they are the result however they went.
  const hasNoTable = report.cells.length === 0 && !isMigration(report);
  const urgent = causes.filter(({ items }) => hasNoTable || items.some(({ minor }) => !minor));
  return {
    alerts,
    causes: [...opening, ...urgent],
    minor: [...news, ...causes.filter((section) => !urgent.includes(section)), ...remarks],
  };
}

function writeDialog(): Markup {
  return html`<dialog aria-labelledby="panel-title"><div class="sheet">
<button type="button" class="close">Close</button><div id="panel"></div>
</div></dialog>`;
}

function hashOf(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}
