import type { MatrixRequest } from '../config/load.js';
import type { PreparedScenario } from '../execution/job.js';
import type { CatalogOptions } from '../install/types.js';
import type { ProposedPins } from '../model/scenario.js';
import { findProviderUses, providerSourcesOf } from '../module/requirements.js';
import { variablesOf } from '../module/variables.js';
import { explainConstraint } from '../pins/explain.js';
import { UsageError } from '../support/errors.js';
import { didYouMean } from '../support/nearest.js';
import { parseConstraint } from '../versions/constraint.js';

export function checkProposals({ core, providers }: ProposedPins): void {
  const proposals = [
    ['--pin', core],
    ...Object.entries(providers).map(([name, constraint]) => [`--provider-pin ${name}`, constraint]),
  ];
  for (const [flag, constraint] of proposals) {
    if (typeof constraint === 'string' && !parseConstraint(constraint))
      throw new UsageError(`${flag}: ${explainConstraint(constraint)}`);
  }
}

/** A misspelt name would otherwise be passed over, and the run would test something else than was asked. */
export function checkNames(
  scenarios: readonly PreparedScenario[],
  options: Omit<MatrixRequest, 'cwd'> & { readonly providerPins?: ProposedPins['providers'] | undefined },
  emit: CatalogOptions['emit'],
): void {
  // What a file that the sandbox hides may declare is unknown, and so is the module of a unit that was not rendered.
  if (scenarios.some(({ project, whole }) => project.boundary.unread.size > 0 || whole.tree.root.unit?.missing)) return;
  const trees = scenarios.map((prepared) => (prepared.withTests ?? prepared).whole.tree);
  const incomplete = trees.some(({ folders }) =>
    folders.some(({ calls }) => calls.some(({ target }) => !('folder' in target))),
  );
  const providers = new Set(
    trees.flatMap(providerSourcesOf).flatMap(({ namespace, type }) => [type, `${namespace}/${type}`]),
  );
  const uses = trees.flatMap(({ folders }) => folders.flatMap(findProviderUses));
  const hintFor = (name: string): string => {
    const type = uses.find(({ localName }) => localName === name)?.source.type;
    return type === undefined ? didYouMean(name, providers) : ` Name it by its type, "${type}".`;
  };
  const flags = {
    '--provider': options.providers,
    '--provider-mode': options.providerModes,
    '--provider-pin': options.providerPins,
  };
  for (const [flag, given] of Object.entries(flags)) {
    for (const name of Object.keys(given ?? {}).filter((word) => word !== '*' && !providers.has(word) && !incomplete)) {
      emit({
        type: 'notice',
        message: `${flag} ${name} has no effect: no scenario uses that provider.${hintFor(name)}`,
      });
    }
  }
  const variables = new Set(trees.flatMap(({ root }) => variablesOf(root).map(({ name }) => name)));
  for (const name of Object.keys(options.vars ?? {})) {
    if (!variables.has(name))
      throw new UsageError(`--var ${name}: no scenario declares that variable.${didYouMean(name, variables)}`);
  }
  const named = (pick: (scenario: PreparedScenario['scenario']) => object): Set<string> =>
    new Set(scenarios.flatMap(({ scenario }) => Object.keys(pick(scenario))));
  if (options.scenarios?.length || options.dirs?.length) return;
  for (const name of named(({ vars }) => vars)) {
    if (!variables.has(name))
      emit({ type: 'notice', message: `vars: no scenario declares "${name}".${didYouMean(name, variables)}` });
  }
  for (const name of named((scenario) => scenario.providers)) {
    const fromFlag = Object.values(flags).some((given) => given && name in given);
    if (name !== '*' && !providers.has(name) && !incomplete && !fromFlag) {
      emit({ type: 'notice', message: `providers: no scenario uses "${name}".${hintFor(name)}` });
    }
  }
}
