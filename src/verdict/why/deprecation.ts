import type { Cell } from '../../model/cell.js';
import type { Diagnostic } from '../../model/diagnostic.js';
import { isDeprecation } from '../../terraform/diagnostics.js';
import { compareVersions, isTool } from '../../versions/version.js';
import { blamedVersionsOf, cures, differencesOf, versionsOf } from '../blame.js';
import type { Coordinate } from '../cells.js';
import { shorten, splitSentences, withoutFullStop } from './sentences.js';

/** Terraform's own deprecations, which are no provider's advice. */
const OF_THE_LANGUAGE = /^(?:Interpolation-only|Quoted |Version constraints inside|Variable marked|Value derived)/;
/** A sentence that says that something is deprecated, and not what to do about it. */
const NO_ADVICE =
  /^Refer to the provider documentation|^(?!.*\b(?:use|instead|favou?r|replaced?|remove)\b).*deprecated/i;

/**
 * What a provider's passing version said to do about the place where another version fails, such as "Use domain
 * instead (aws 5.100.0's deprecation warning)". `earlier` are the diagnostics of the run that passed.
 */
export function fixFromDeprecation(
  error: Diagnostic,
  earlier: readonly Diagnostic[],
  { subject, version }: Coordinate,
): string | null {
  const advice = earlier
    .filter((some) => isDeprecation(some) && !OF_THE_LANGUAGE.test(some.summary) && isAboutTheSame(some, error))
    .map(({ detail }) => splitSentences(detail).filter((sentence) => !NO_ADVICE.test(sentence)))
    .find((sentences) => sentences.length > 0);
  if (!advice) return null;
  const text = withoutFullStop(shorten(advice.join(' '))).replace(/^use /, 'Use ');
  return `${text} (${subject} ${version}'s deprecation warning)`;
}

/** The same for a failure that a provider is to blame for. The newest older version that passes gives the advice. */
export function findDeprecationFix(error: Diagnostic, failure: Cell, runs: readonly Cell[]): string | null {
  const passes = runs.filter((run) => cures(run, failure));
  const blamed = blamedVersionsOf(failure).filter(({ subject }) => !isTool(subject));
  const fixes = passes
    .flatMap((pass) => {
      const owners = differencesOf(blamed, pass).filter(({ subject }) => blamed.length === 1 || owns(subject, error));
      return versionsOf(pass)
        .filter((at) =>
          owners.some(({ subject, version }) => subject === at.subject && compareVersions(at.version, version) < 0),
        )
        .map((provider) => ({ pass, provider }));
    })
    .sort((a, b) => compareVersions(b.provider.version, a.provider.version))
    .flatMap(({ pass, provider }) => fixFromDeprecation(error, pass.diagnostics, provider) ?? []);
  return fixes[0] ?? null;
}

/** Whether the error lies in a block of that provider, going by the block's type. */
export function owns(provider: string, error: Diagnostic): boolean {
  return (
    typeOf(error)
      ?.replace(/^(?:data|ephemeral|provider)\./, '')
      .split('_')[0] === provider.split('-')[0]
  );
}

/** Terraform only counts the repeats of a warning, so one about the same argument of the same type will do. */
function isAboutTheSame(warning: Diagnostic, error: Diagnostic): boolean {
  const type = typeOf(error);
  const isSameLine = error.line !== null && warning.file === error.file && warning.line === error.line;
  if (type === undefined || type !== typeOf(warning)) return isSameLine && warning.block === error.block;
  if (warning.argument !== undefined)
    return warning.argument === error.argument && (isSameLine || isUnsupported(error));
  // A warning about a nested block may point at the resource, and name the nested block only in its text.
  const name = error.argument?.split('.').at(-1);
  if (name !== undefined) return isUnsupported(error) && warning.detail.split(/[^\w-]+/).includes(name);
  return /^Invalid (?:resource type|data source)/.test(error.summary);
}

function isUnsupported({ summary }: Diagnostic): boolean {
  return /^Unsupported (?:argument|block type)|unconfigurable attribute|Read-Only Attribute/.test(summary);
}

/** `aws_eip`, `data.aws_ami` or `provider.aws`. Undefined for a block that no provider defines. */
function typeOf({ block = '' }: Diagnostic): string | undefined {
  return /^(?:provider\.[\w-]+|(?:(?:data|ephemeral)\.)?(?!(?:var|local|output|module|check)\.)[\w-]+(?=\.))/.exec(
    block,
  )?.[0];
}
