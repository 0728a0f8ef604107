import { callsTo, isLocal, type ModuleFolder, type ModuleTree } from '../../module/tree.js';
import { uniqueBy } from '../../support/collections.js';
import type { Reason } from '../../support/reason.js';
import type { Diagnostic } from '../../terraform/diagnostics.js';
import type { Placed } from '../../terraform/place-diagnostics.js';
import type { TestRun } from '../../terraform/steps/step.js';
import type { Cell, Suspect } from './cell.js';
import { type Doubt, type DoubtContext, findDoubt } from './doubts.js';

type Failure = Pick<Cell, 'status' | 'reason' | 'suspects' | 'errorDirs' | 'tests'>;

const MOST_SUSPECTS = 6;

/** A failed step is the module's failure if one of its errors is beyond doubt. The folders of those answer for it. */
export function judgeFailure(status: 'fail' | 'crash', placed: readonly Placed[], context: DoubtContext): Failure {
  const errors = placed
    .filter(({ diagnostic }) => diagnostic.severity === 'error')
    .map((error) => ({ ...error, doubt: findDoubt(error, context) }));
  const firm = errors.filter(({ doubt }) => doubt === undefined);
  const errorDirs = [
    ...new Set(
      (firm.length > 0 ? firm : errors).flatMap(({ diagnostic }) => answeringFolders(context.view.tree, diagnostic)),
    ),
  ];
  const guessed = context.providers
    .filter(({ report }) => report.mode === 'inferred')
    .map(({ required }) => required.name);
  // Some shapes of schema make Terraform panic.
  const crashMayBeOurs = status === 'crash' && context.uses.providers && guessed.length > 0;
  if (firm.length > 0 && !crashMayBeOurs)
    return {
      status,
      reason: null,
      suspects: [],
      errorDirs,
      ...(context.tests && { tests: judgeRuns(context.tests, firm) }),
    };

  const suspects = uniqueBy(
    errors.flatMap(({ doubt }) => doubt?.suspects ?? []),
    ({ name }) => name,
  ).slice(0, MOST_SUSPECTS);
  // Only `needs-input` can later turn into a failure, so any other doubt outweighs it.
  const gravest = errors.find(({ doubt }) => doubt && doubt.code !== 'needs-input');
  const code = crashMayBeOurs ? 'inference' : (gravest?.doubt?.code ?? 'needs-input');
  const messages: Record<Doubt['code'], Reason['message']> = {
    'needs-input': `the error may come from ${suspects.map(describeSuspect).join(', ')}`,
    'faked-state': `the provider refuses or would change an object whose arguments are as they were, and a cloud may have given it other values than ours`,
    inference: `the error may come from the inferred schema of ${guessed.join(', ')}`,
    'mock-fault': `Terraform could not use a mock: ${gravest?.diagnostic.summary}`,
    'provider-unavailable': `Terraform needs a provider that tfmatrix did not find in the module: ${gravest?.diagnostic.detail || gravest?.diagnostic.summary}`,
  };
  return { status: 'untested', reason: { code, message: messages[code] }, suspects, errorDirs };
}

/** A run block fails only with an error that is beyond doubt. */
export function judgeRuns(runs: readonly TestRun[], firm: readonly Placed[]): TestRun[] {
  const isFirm = ({ file, run }: TestRun): boolean =>
    firm.some(({ diagnostic: { test } }) => test?.file === file && test.run === run);
  return runs.map((run) => (run.status === 'fail' && !isFirm(run) ? { ...run, status: 'untested' } : run));
}

function describeSuspect({ kind, name }: Suspect): string {
  return `the ${{ variable: 'made-up', unset: 'unset', mock: 'mocked', file: 'missing file' }[kind]} ${name}`;
}

/** The local folders that hold an error. One in a remote module belongs to the local folders that call it. */
export function answeringFolders(tree: ModuleTree, { file }: Diagnostic): string[] {
  const holder = tree.folders.find(({ files }) => files.some(({ path }) => path === file)) ?? tree.root;
  const localCallers = (folder: ModuleFolder): string[] =>
    isLocal(folder) ? [folder.label] : callsTo(tree, folder).flatMap(({ caller }) => localCallers(caller));
  return localCallers(holder);
}
