import { basename } from 'node:path';
import type { Diagnostic, ProviderMode, Step, Suspect } from '../model/cell.js';
import { uniqueBy } from '../model/collections.js';
import type { MockRule } from '../model/matrix.js';
import { VALUES_FILE, variableAtLine } from '../modules/inputs.js';
import { argumentsNamedIn, locateAddress, siteAt } from '../modules/locate.js';
import { REMOTE_STATE } from '../modules/redirects.js';
import { traceOrigins } from '../modules/trace.js';
import { type BlockSite, callsTo, isLocal, type ModuleFolder, type ModuleTree } from '../modules/tree.js';
import type { ResolvedProvider } from '../providers/resolve.js';
import type { RawDiagnostic } from '../terraform/diagnostics.js';
import type { Outcome } from './outcome.js';
import type { PathNames } from './path-names.js';
import type { ScenarioView } from './prepare.js';
import { suspectAttribute, suspectMissingFile, suspectVariable } from './suspects.js';

export interface BlameContext {
  readonly view: ScenarioView;
  readonly rules: readonly MockRule[];
  readonly providers: readonly ResolvedProvider[];
  readonly names: PathNames;
  readonly legacy: boolean;
}

/** Errors that no value of any input could cause. */
const NOT_FROM_VALUES =
  /^(Unsupported argument|Unsupported block type|Reference to undeclared|Call to unknown function|Output refers to sensitive|Cycle:|Self-referential|Invalid resource type|Invalid data source|Missing resource instance key|(Too many|Not enough) function arguments)|invalid or unknown key|unknown function called/;
/** Errors that depend on a provider's schema, which for an inferred one is our guess. */
const FROM_SCHEMA =
  /^(Unsupported (argument|block type|attribute)|Incorrect attribute value type|Missing required argument|Invalid (index|resource type|data source)|Provider produced|(Insufficient|Too many) .* blocks|Duplicate .* block|Inconsistent conditional)/;
const MOST_DIAGNOSTICS = 50;
const MOST_SUSPECTS = 6;

export interface Placed {
  readonly diagnostic: Diagnostic;
  readonly site: BlockSite | undefined;
  readonly raw: RawDiagnostic;
}

/** Gives diagnostics the user's paths, and positions where Terraform names only an address. */
export function placeDiagnostics(raws: readonly RawDiagnostic[], { view, names }: BlameContext): Placed[] {
  const placed = raws.map((raw): Placed => {
    const text = {
      severity: raw.severity,
      summary: names.tidy(raw.summary).slice(0, 2000),
      detail: names.tidy(raw.detail).slice(0, 4000),
    };
    const file = raw.file === null ? null : names.labelFile(raw.file);
    if (file !== null)
      return { raw, diagnostic: { ...text, file, line: raw.line }, site: siteAt(view.tree, file, raw.line ?? 0) };
    const variable = basename(raw.file ?? '') === VALUES_FILE ? variableAtLine(view.inputs, raw.line ?? 0) : undefined;
    const address = variable === undefined ? raw.address : `var.${variable}`;
    const found = address === null ? undefined : locateAddress(view.tree, address);
    const argument = found && argumentsNamedIn(found.site.block, raw.summary.replace(/^\S+: /, ' '))[0];
    return {
      raw,
      diagnostic: { ...text, file: found?.site.file.path ?? null, line: argument?.line ?? found?.line ?? null },
      site: found?.site,
    };
  });
  const errorsFirst = placed.toSorted((a, b) => compareDiagnostics(a.diagnostic, b.diagnostic));
  return uniqueBy(errorsFirst, ({ diagnostic }) => JSON.stringify(diagnostic));
}

/** Terraform walks its graph in parallel, so the order in which it prints errors varies from run to run. */
function compareDiagnostics(a: Diagnostic, b: Diagnostic): number {
  const key = ({ severity, file, line, summary, detail }: Diagnostic): string =>
    [severity, file ?? '\uffff', String(line).padStart(9), summary, detail].join('\0');
  return key(a) < key(b) ? -1 : Number(key(a) > key(b));
}

export function keepDiagnostics(placed: readonly Placed[]): Diagnostic[] {
  return placed.slice(0, MOST_DIAGNOSTICS).map(({ diagnostic }) => diagnostic);
}

/** Decides whether a failed step is the module's own failure, and which folders answer for it. */
export function blameFailure(
  status: 'fail' | 'crash',
  step: Step,
  placed: readonly Placed[],
  context: BlameContext,
): Pick<Outcome, 'status' | 'reason' | 'suspects' | 'errorDirs'> {
  const errors = placed
    .filter(({ diagnostic }) => diagnostic.severity === 'error')
    .map((error) => ({ ...error, ...findDoubts(error, step, context) }));
  const firm = errors.filter(({ suspects, inferred }) => suspects.length === 0 && !inferred);
  const errorDirs = [
    ...new Set((firm.length > 0 ? firm : errors).flatMap((error) => answeringFolders(context.view.tree, error))),
  ];
  const guessed = context.providers
    .filter(({ report, obstacle }) => report.mode === 'inferred' && !obstacle)
    .map(({ required }) => required.name);
  const crashMayBeOurs = status === 'crash' && step !== 'init' && guessed.length > 0;
  if (firm.length > 0 && !crashMayBeOurs) return { status, reason: null, suspects: [], errorDirs };

  const suspects = uniqueBy(
    errors.flatMap((error) => error.suspects),
    ({ name }) => name,
  ).slice(0, MOST_SUSPECTS);
  const reason =
    crashMayBeOurs || errors.some(({ inferred }) => inferred)
      ? ({
          code: 'inference',
          message: `the error may come from the inferred schema of ${guessed.join(', ')}`,
        } as const)
      : ({
          code: 'needs-input',
          message: `the error may come from ${suspects.map(describeSuspect).join(', ')}`,
        } as const);
  return { status: 'untested', reason, suspects, errorDirs };
}

function describeSuspect({ kind, name }: Suspect): string {
  return `the ${{ variable: 'made-up', mock: 'mocked', file: 'missing file' }[kind]} ${name}`;
}

function findDoubts(
  { diagnostic, site, raw }: Placed,
  step: Step,
  context: BlameContext,
): { suspects: Suspect[]; inferred: boolean } {
  const { view, providers, legacy, rules } = context;
  const message = `${diagnostic.summary}\n${diagnostic.detail}`;
  const modeOf = ({ block }: BlockSite): ProviderMode | undefined =>
    block.labels[0] === REMOTE_STATE
      ? 'mock'
      : providers.find(({ required }) => required.blocks.includes(block))?.report.mode;
  const origins = site ? traceOrigins(view.tree, site, diagnostic.line ?? 0, message) : [];
  const attributes = origins.filter((origin) => origin.kind === 'attribute');
  const variables = origins.flatMap((origin) =>
    origin.kind === 'variable' ? suspectVariable(origin.name, view.inputs) : [],
  );
  // From 0.12 a variable has no value before the plan, except where init needs one for a module's source.
  if (step === 'init')
    return { suspects: /module (directory|source)/i.test(message) ? variables : [], inferred: false };

  const valued = (step === 'plan' || legacy) && !NOT_FROM_VALUES.test(diagnostic.summary);
  const readsInferred =
    attributes.some((origin) => modeOf(origin.site) === 'inferred') && !NOT_FROM_VALUES.test(diagnostic.summary);
  const ownsInferred = site ? modeOf(site) === 'inferred' : providers.some(({ report }) => report.mode === 'inferred');
  const mocked = step === 'plan' ? attributes.filter((origin) => (modeOf(origin.site) ?? 'real') !== 'real') : [];
  const named = site
    ? []
    : Object.keys(view.inputs.madeUp).filter((name) =>
        new RegExp(`(var\\.|variable ["']?)${name}\\b`).test(raw.summary + raw.detail),
      );
  const files = suspectMissingFile(message);
  const values = valued
    ? [
        ...variables,
        ...named.flatMap((name) => suspectVariable(name, view.inputs)),
        ...mocked.flatMap((origin) => suspectAttribute(origin, rules, message)),
      ]
    : [];
  return {
    suspects: [...files, ...values],
    inferred:
      files.length === 0 &&
      ((FROM_SCHEMA.test(diagnostic.summary) && (ownsInferred || readsInferred)) || (readsInferred && !valued)),
  };
}

/** The local folders that hold an error. One in a remote module belongs to the local folders that call it. */
export function answeringFolders(tree: ModuleTree, { diagnostic }: Pick<Placed, 'diagnostic'>): string[] {
  const holder = tree.folders.find(({ files }) => files.some(({ path }) => path === diagnostic.file)) ?? tree.root;
  const localCallers = (folder: ModuleFolder): string[] =>
    isLocal(folder) ? [folder.label] : callsTo(tree, folder).flatMap(({ caller }) => localCallers(caller));
  return localCallers(holder);
}
