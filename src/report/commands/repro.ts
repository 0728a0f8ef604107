import { writeSide } from '../../config/upgrades.js';
import type { Cell } from '../../model/cell.js';
import type { RunSettings } from '../../model/report.js';
import type { Upgrade } from '../../model/upgrade.js';
import { headlineOf } from '../../terraform/diagnostics.js';
import { choiceOf } from '../../terraform/steps/choice.js';
import { isFailure } from '../../verdict/status.js';
import { writeAdvice } from '../advice.js';
import { errorsOf } from '../failures.js';
import { cellName } from '../grid.js';
import { joinBlocks } from '../markdown/document.js';
import { escapeText, writeFenced } from '../markdown/inline.js';
import { describeUpgrade, nameUpgrade } from '../summary/upgrades.js';
import { count, oneLine } from '../text.js';
import { errorLine, joinLines } from './lines.js';

function describeResult(cell: Cell): string {
  const result = cell.reason
    ? `is ${cell.status}: ${cell.reason.message}`
    : isFailure(cell)
      ? `${cell.status === 'crash' ? 'crashes' : 'fails'} at ${cell.step}`
      : 'passes';
  return oneLine(`${cell.scenario} on ${cellName(cell)} ${result}`);
}

export function renderSavedLogs(logs: readonly string[]): string {
  return joinLines(logs.map((path) => `Saved ${path}`));
}

export function renderReproduction({ cell, ...files }: Reproduction): string {
  const errors = errorsOf(cell).map(errorLine);
  const supply = (cell.suspects.length > 0 ? writeAdvice(undefined, cell.suspects).split('\n') : []).map(
    (line) => `    ${line}`,
  );
  const result = `${cell.reason ? '?' : isFailure(cell) ? '✗' : '✓'} ${describeResult(cell)}${cell.pin === 'excludes' ? ' (the pin already excludes this version)' : ''}`;
  return (
    joinLines([
      '',
      result,
      ...errors,
      ...(supply.length > 0
        ? ['To test it, add this under the scenario in matrix.yml, with your own values:', ...supply]
        : []),
    ]) + renderFiles(files)
  );
}

export function renderBundleList({ packed, leftOut }: BundleContents): string {
  return joinLines([
    '',
    'The bundle will hold:',
    ...packed.map((path) => `    ${oneLine(path)}`),
    ...leftOut.map(({ file, why }) => `Left out ${oneLine(file)}: ${why}.`),
  ]);
}

export function renderFiles({ bundle, logs }: Omit<Reproduction, 'cell'>): string {
  const packed = bundle
    ? [`Packed ${count(bundle.packed.length, 'file')} into ${bundle.file}. Read them before you share the bundle.`]
    : [];
  return joinLines(packed) + renderSavedLogs(logs);
}

/** The README of a bundle, written to be pasted into an upstream report. */
export function renderBugReport(cell: Cell, { keepPins, steps }: RunSettings, platform: string): string {
  const providers = Object.entries(cell.providers).map(
    ([name, { version, mode }]) => `${escapeText(`Provider ${name} ${version ?? ''}`)} (${mode})`,
  );
  const flags = [
    ...(keepPins ? ['--keep-pins'] : []),
    ...(choiceOf(steps).steps ? [`--steps ${steps.join(',')}`] : []),
  ];
  const title = [describeResult(cell), ...errorsOf(cell).slice(0, 1).map(headlineOf)].join(': ');
  const facts = [
    `${escapeText(cellName(cell))}, from ${cell.source}, on ${platform}`,
    `sha256 of the binary: ${cell.sha256}`,
    ...providers,
  ];
  return writeReadme(title, facts, cell.log, ['tfmatrix run', ...flags].join(' '), keepPins);
}

export function renderUpgradeReport(upgrade: Upgrade, platform: string): string {
  const sides = [upgrade.from, ...upgrade.via, upgrade.to].map(
    (side, index, all) =>
      `${index < all.length - 1 ? 'Applied' : 'Planned'} with ${escapeText(writeSide(side))}, on ${platform}`,
  );
  return writeReadme(
    `${nameUpgrade(upgrade)}: ${describeUpgrade(upgrade)}`,
    sides,
    upgrade.log,
    'tfmatrix upgrade',
    false,
  );
}

function writeReadme(title: string, facts: readonly string[], log: string, command: string, keepPins: boolean): string {
  return joinBlocks([
    `# ${escapeText(title)}`,
    facts.map((fact) => `- ${fact}`).join('\n'),
    '## Output',
    writeFenced(log.trim(), 'text').join('\n'),
    '## To reproduce',
    'In this folder, with no account or credentials:',
    writeFenced(command, 'sh').join('\n'),
    `The configuration is under \`module/\` and its inputs are in \`matrix.yml\`. Sensitive values are masked.${keepPins ? '' : ' Version pins are ignored for the run.'}`,
  ]);
}

export interface Reproduction {
  readonly cell: Cell;
  /** Files with Terraform's log or a crash's stack. */
  readonly logs: readonly string[];
  readonly bundle: BundleContents | null;
}

export interface BundleContents {
  readonly file: string;
  readonly packed: readonly string[];
  readonly leftOut: readonly { readonly file: string; readonly why: string }[];
}
