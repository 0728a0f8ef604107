import { basename } from 'node:path';
import { isOverrideFile } from '../../hcl/file-names.js';
import { backendsOf, headOf } from '../../module/backends.js';
import type { ModuleFile } from '../../module/folder.js';
import { capabilitiesOf } from '../../terraform/capabilities.js';
import { testFilesCheck } from '../../terraform/steps/checks.js';
import type { OpenPhase } from '../open-phase.js';
import { checkBackend } from './backend.js';
import type { Check, Unchecked } from './check.js';
import { checkRemoteStates } from './remote-states.js';

/**
 * The checks for what the working copy hides from `init`: test files, the backend and remote states. Most modules need
 * none.
 */
export function findChecks({ phase: { prepared, release }, copy }: OpenPhase): (Check | Unchecked)[] {
  const { tree } = prepared.viewFor(release);
  const capabilities = capabilitiesOf(release);
  // What `files:` gives is not scanned, and may replace a block.
  const given = Object.keys(prepared.scenario.files).map((name) => basename(name));
  const isAsScanned = ({ name, error }: ModuleFile): boolean =>
    error === null && !given.includes(name) && !given.some(isOverrideFile);
  const backends = backendsOf(tree.root.files)
    .slice(-1)
    .map(({ file, block }) =>
      isAsScanned(file) ? checkBackend(file, block, copy, capabilities) : { subject: headOf(block) },
    );
  const tests: Check = { subject: 'test files', definition: testFilesCheck, cwd: copy.cwd, files: copy.testFiles };
  return [
    ...(capabilities.readsTests && copy.testFiles.size > 0 ? [tests] : []),
    ...backends,
    ...checkRemoteStates(tree, copy, capabilities.legacy, isAsScanned),
  ];
}
