import { checkChoice } from '../commands/options.js';
import type { RunOptions } from '../commands/run.js';
import { FAIL_ON, PROVIDER_MODES, SOURCES, STEPS } from '../model/names.js';
import { groupBy } from '../support/collections.js';
import { UsageError } from '../support/errors.js';
import type { Json } from '../support/json.js';
import { SANDBOX_MODES } from '../support/sandbox.js';
import { splitSelectorList } from '../versions/selector.js';
import type { Flags } from './flags.js';

/** The library's options for the flags that most commands share. Those of one name and type pass as they are. */
export function readFlags({
  baseline: _file,
  verbose: _verbose,
  ...flags
}: Flags): RunOptions & { readonly noConfig: boolean } {
  const providers = groupBy(pairsOf('--provider', flags.provider, 'aws=5.100.0'), ([name]) => name);
  return {
    ...flags,
    config: flags.config || undefined,
    noConfig: flags.config === false,
    terraform: selectorsOf('--terraform', flags.terraform),
    tofu: selectorsOf('--tofu', flags.tofu),
    scenarios: flags.scenario,
    providers: Object.fromEntries(
      [...providers].map(([name, pairs]) => [name, pairs.flatMap(([, list]) => splitSelectorList(list))]),
    ),
    providerModes: Object.fromEntries(
      pairsOf('--provider-mode', flags.providerMode, 'aws=inferred').map(([name, mode]) => [
        name,
        checkChoice('--provider-mode', mode, PROVIDER_MODES),
      ]),
    ),
    providerPins: Object.fromEntries(pairsOf('--provider-pin', flags.providerPin, "'aws=~> 5.0'")),
    vars: Object.fromEntries(pairsOf('--var', flags.var, 'name=demo')),
    jsonVars: Object.fromEntries(pairsOf('--var-json', flags.varJson, 'name=null').map(readJsonValue)),
    varFiles: flags.varFile,
    modules: Object.fromEntries((flags.module ?? []).map(readModulePair)),
    steps: choicesOf('--steps', flags.steps, STEPS),
    sources: choicesOf('--source', flags.source, SOURCES),
    failOn: choicesOf('--fail-on', flags.failOn, FAIL_ON),
    minCoverage: percentOf(flags.minCoverage),
    jobs: flags.jobs === undefined ? undefined : Number(flags.jobs),
    timeoutSeconds: flags.timeout === undefined ? undefined : Number(flags.timeout),
    sandbox: flags.sandbox === undefined ? undefined : checkChoice('--sandbox', flags.sandbox, SANDBOX_MODES),
    pullRequest: flags.comment !== undefined,
    shard: shardOf(flags.shard),
    command: ['tfmatrix', ...process.argv.slice(2)],
  };
}

/** For `pin` and `bisect`, where `--provider NAME` with no versions names the provider to search. */
export function takeSearchedProvider(flags: Flags): { searched: string | undefined; rest: Flags } {
  const [searched, ...others] = (flags.provider ?? []).filter((word) => !word.includes('='));
  if (others.length > 0) throw new UsageError('--provider: only one provider can be searched at a time');
  return { searched, rest: { ...flags, provider: (flags.provider ?? []).filter((word) => word.includes('=')) } };
}

function pairsOf(flag: string, words: readonly string[] | undefined, example: string): [string, string][] {
  return (words ?? []).map((word) => {
    const [, name, value] = /^([^=<>~!\s]+)=(.*)$/s.exec(word) ?? [];
    if (name === undefined || value === undefined) throw new UsageError(`${flag} takes NAME=VALUE, such as ${example}`);
    return [name, value];
  });
}

/** A source may have a query with `=` of its own, so the folder follows the last one. */
function readModulePair(word: string): [string, string] {
  const [, source, dir] = /^(.+)=(.+)$/s.exec(word) ?? [];
  if (source === undefined || dir === undefined)
    throw new UsageError('--module takes SOURCE=FOLDER, such as acme/vpc/aws=.');
  return [source, dir];
}

function readJsonValue([name, text]: readonly [string, string]): [string, Json] {
  try {
    return [name, JSON.parse(text) as Json];
  } catch {
    throw new UsageError(`--var-json ${name}: the value is not JSON. A string needs its quotes, as in '${name}="a"'`);
  }
}

function selectorsOf(flag: string, lists: readonly string[] | undefined): string[] | undefined {
  const selectors = lists?.flatMap(splitSelectorList);
  if (selectors?.length === 0) throw new UsageError(`${flag} takes a list of versions, such as 1.5,latest`);
  return selectors;
}

function choicesOf<Choice extends string>(
  flag: string,
  lists: readonly string[] | undefined,
  choices: readonly Choice[],
): Choice[] | undefined {
  return lists?.flatMap((list) => list.split(',')).map((word) => checkChoice(flag, word, choices));
}

/** `85` or `85%`. `Number` alone would take an empty text for 0. */
function percentOf(text: string | undefined): number | undefined {
  return text === undefined ? undefined : Number(/^(\d+(?:\.\d+)?)%?$/.exec(text.trim())?.[1]);
}

function shardOf(text: string | undefined): RunOptions['shard'] {
  if (text === undefined) return undefined;
  const [, index, total] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  return { index: Number(index), total: Number(total) };
}
