import { isMockDataFile, isTestFile } from '../../hcl/file-names.js';
import { GENERATED } from '../../module/generated.js';
import type { RawDiagnostic } from '../diagnostics.js';
import { init } from './init.js';
import { plainError } from './output.js';
import type { StepContext } from './step.js';
import { validate } from './validate.js';

/** A command that has a release check something that the working copy leaves out. We may make it fail on purpose. */
export interface CheckDefinition {
  arguments(context: StepContext): string[];
  /** Picks the errors that are the module's. Null where the command did not get as far as looking. */
  read(errors: readonly RawDiagnostic[], stderr: string): RawDiagnostic[] | null;
}

/**
 * An argument that no backend has. With it, `init` lists every argument that it refuses and stops before it configures
 * anything.
 */
export const STOPPER = `${GENERATED}_stops_here`;

/** Where `init` notes its backend. A check runs without it, or would be a migration. `cloud` refuses `-reconfigure`. */
export const SAVED_BACKEND = '.terraform/terraform.tfstate';

// The module's own calls are installed by now, and those of its tests must not be.
const initAgain = (context: StepContext): string[] => [...init.arguments(context), '-get=false'];

/** From 0.12, missing arguments are looked for only later, so a partial configuration gives no error. */
export const backendCheck: CheckDefinition = {
  arguments: initAgain,
  read(errors) {
    const others = errors.filter(({ detail }) => !detail.includes(STOPPER));
    const refusals = others.filter(({ file }) => file !== null);
    return refusals.length > 0 || others.length < errors.length ? refusals : null;
  },
};

export const legacyBackendCheck: CheckDefinition = {
  arguments: initAgain,
  read(_errors, stderr) {
    const unknown = /^The backend ".*" could not be found\./m.exec(stderr);
    if (unknown) return [plainError(unknown[0])];
    if (!stderr.includes(STOPPER) && !stderr.includes('Error loading backend config')) return null;
    return [...stderr.matchAll(/^\s*\* (?:: )?(.*)/gm)]
      .map(([, text = '']) => plainError(text))
      .filter(({ summary }) => !summary.includes(STOPPER) && !summary.endsWith('required field is not set'));
  },
};

/** The two checks below are given our values, so only an error about a name counts. */
const UNKNOWN_NAME =
  /unexpected attribute|no backend type named|backend (is not supported|name has been removed)|invalid or unknown key|could not be found/;
const isAboutName = ({ summary, detail }: RawDiagnostic): boolean => UNKNOWN_NAME.test(`${summary} ${detail}`);

/** `validate` checks a remote state's `config` against its backend, and never reads a data source. */
export const remoteStateCheck: CheckDefinition = {
  arguments: validate.arguments,
  read: (errors) =>
    errors.length > 0 && errors.every(({ file }) => file === null) ? null : errors.filter(isAboutName),
};

/** 0.11 does so only when it reads the state, so there the same names go into a `backend` block. */
export const legacyRemoteStateCheck: CheckDefinition = {
  arguments: initAgain,
  read: (errors, stderr) => legacyBackendCheck.read(errors, stderr)?.filter(isAboutName) ?? null,
};

/**
 * The modules and providers that tests need are not there. `init` misses them only once it has accepted the files,
 * and without a test's module it would check that test against the root module.
 */
export const testFilesCheck: CheckDefinition = {
  arguments: initAgain,
  read: (errors) =>
    errors.some(({ summary }) => summary === 'Module not installed')
      ? []
      : errors.filter(({ file }) => file !== null && (isTestFile(file) || isMockDataFile(file))),
};
