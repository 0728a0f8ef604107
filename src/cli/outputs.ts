import {
  accessSync,
  appendFileSync,
  constants,
  existsSync,
  mkdirSync,
  realpathSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { findConfig } from '../config/find-config.js';
import type { Emit } from '../model/events.js';
import type { Report } from '../model/report.js';
import type { MarkdownOptions } from '../report/markdown/document.js';
import type { Mark } from '../report/marks.js';
import { renderTerminal } from '../report/terminal.js';
import { oneLine, plainText } from '../report/text.js';
import { messageOf, UsageError } from '../support/errors.js';
import { writeFileAtomic } from '../support/files.js';
import { repositoryOf } from '../support/repository.js';
import type { Flags } from './flags.js';
import { usesColor } from './terminal.js';

/** The width of a report that goes to a log or a file. */
const LOG_COLUMNS = 120;

const FORMATS = {
  json: async (report: Report) => toJson(report),
  junit: async (report: Report) => (await import('../report/junit.js')).renderJunit(report),
  markdown: async (report: Report, options: MarkdownOptions) =>
    (await import('../report/markdown.js')).renderMarkdown(report, options),
  html: async (report: Report) => (await import('../report/html.js')).renderHtml(report),
  table: async (report: Report) => (await import('../report/table.js')).renderTable(report),
  coverage: async (report: Report) => (await import('../report/lcov.js')).renderLcov(report),
};
type Format = keyof typeof FORMATS;

export function toJson(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

function targetsOf(flags: Flags): [Format, string][] {
  return (Object.keys(FORMATS) as Format[]).flatMap((format): [Format, string][] => {
    const target = flags[format];
    return target === undefined ? [] : [[format, target === true ? '-' : target]];
  });
}

/** Called before the work, so that a long run is not lost to a mistyped path. */
export function checkOutputs(flags: Flags): void {
  const seen = new Map<string, Format>();
  for (const [format, target] of targetsOf(flags)) {
    const path = target === '-' ? target : resolve(target);
    if (seen.has(path)) throw new UsageError(`--${seen.get(path)} and --${format} cannot both write to ${target}`);
    seen.set(path, format);
    if (target !== '-') checkWritable(`--${format}`, target);
  }
}

export function checkWritable(flag: string, target: string): void {
  if (target.startsWith('--'))
    throw new UsageError(`${flag} takes a file, or - for standard output, but got ${target}`);
  const path = resolve(target);
  try {
    mkdirSync(dirname(path), { recursive: true });
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new Error('it is a folder');
    if (existsSync(path)) accessSync(path, constants.W_OK);
    if (!existsSync(path) || statSync(path).isFile())
      accessSync(dirname(existsSync(path) ? realpathSync(path) : path), constants.W_OK);
  } catch (error) {
    throw new UsageError(`${flag}: cannot write ${target}: ${messageOf(error)}`);
  }
}

/** Where text for people goes: standard output, unless a report has it. */
export function humanStream(flags: Flags): NodeJS.WriteStream {
  return targetsOf(flags).some(([, target]) => target === '-') ? process.stderr : process.stdout;
}

export function writeOutput(target: string | true, text: string): void {
  if (target === '-' || target === true) process.stdout.write(text);
  else {
    const stats = statSync(target, { throwIfNoEntry: false });
    // A device or a pipe cannot be replaced.
    if (stats && !stats.isFile()) writeFileSync(target, text);
    else writeFileAtomic(stats ? realpathSync(target) : target, text, stats?.mode);
  }
}

export async function readBaseline({ baseline }: Flags, emit: Emit): Promise<Report | null> {
  if (baseline === undefined) return null;
  if (existsSync(baseline)) return (await import('../commands/read-report.js')).readReport(baseline);
  emit({ type: 'notice', message: `There is no baseline at ${baseline} yet, so everything counts as new.` });
  return null;
}

/** What a command did about a report, for the reader to see in its place. */
export interface Outcome {
  /** The report as things now stand. */
  readonly report: Report;
  readonly verdict?: Mark | undefined;
  /** Follows the report. */
  readonly text: string;
  readonly exitCode: number;
}

interface PublishOptions {
  readonly allPins?: boolean;
  readonly baseDir?: string;
  /** The report comes from a file. */
  readonly wasRead?: boolean;
  /** Called once the files are written, which keep the report as it was. */
  readonly act?: (() => Promise<Outcome>) | undefined;
}

/** Writes a report in every format that was asked for, shows it, and sets the exit code. */
export async function publish(given: Report, flags: Flags, options: PublishOptions = {}): Promise<void> {
  const { allPins = false, baseDir = guessBaseDir(flags), wasRead = false, act } = options;
  const origin = !wasRead && (flags.html ?? flags.json ?? flags.coverage) && repositoryOf(resolve(baseDir));
  const report: Report = {
    ...given,
    ...(flags.baseline !== undefined && given.changes === null && !given.base && { baselineMissing: true }),
    ...(origin && {
      origin: await new (await import('../module/checkout.js')).Repository(
        origin,
        process.env,
        new AbortController().signal,
      ).describe(resolve(baseDir)),
    }),
  };
  const stream = humanStream(flags);
  const verbose = flags.verbose ?? false;
  let outcome: Outcome = { report, text: '', exitCode: report.exitCode };
  try {
    for (const [format, target] of targetsOf(flags)) writeOutput(target, await FORMATS[format](report, { verbose }));
    if (act) outcome = await act();
  } finally {
    // A file that cannot be written must not cost the reader the result.
    const columns = stream.columns || Number(process.env.COLUMNS) || LOG_COLUMNS;
    const style = { columns, color: usesColor(stream), allPins, verbose, verdict: outcome.verdict };
    stream.write(renderTerminal(outcome.report, style) + outcome.text);
  }
  const { GITHUB_ACTIONS, GITHUB_WORKSPACE = '.', GITHUB_STEP_SUMMARY } = process.env;
  if (GITHUB_ACTIONS === 'true') {
    const { renderAnnotations, renderJobSummary } = await import('../report/github.js');
    stream.write(renderAnnotations(outcome.report, { pathPrefix: relative(GITHUB_WORKSPACE, baseDir) }));
    if (GITHUB_STEP_SUMMARY) appendFileSync(GITHUB_STEP_SUMMARY, renderJobSummary(outcome.report, { verbose }));
  }
  process.exitCode = outcome.exitCode;
  if (flags.comment === undefined || report.interrupted) return;
  await (await import('../commands/comment.js'))
    .postComment(report, flags.comment, process.env, { verbose })
    .catch((error: unknown) => {
      const message = plainText(oneLine(`No comment was posted, so see the job summary: ${messageOf(error)}`));
      stream.write(`${GITHUB_ACTIONS === 'true' ? '::notice title=tfmatrix::' : ''}${message}\n`);
    });
}

function guessBaseDir({ config }: Flags): string {
  return dirname(config || findConfig('.') || 'matrix.yml');
}
