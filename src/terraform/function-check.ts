import type { Capabilities } from './capabilities.js';
import type { RawDiagnostic } from './diagnostics.js';

export function functionCheckArguments({ json }: Capabilities): string[] {
  return ['validate', '-no-color', ...(json.validate ? ['-json'] : [])];
}

/** No release has it, so its error shows how this one says "unknown". */
const CONTROL = 'tfmatrix_control';

/** From 0.15 these two keep their names only to refuse every call. So they get one that works wherever they exist. */
const VALID_ARGUMENTS = new Map([
  ['list', '"a"'],
  ['map', '"a", "b"'],
]);

/** A module for `validate`, in the syntax of every release, with one call a line. */
export function writeFunctionCheck(names: readonly string[]): string {
  return [CONTROL, ...names]
    .map((name) => `output "${name}" { value = "\${${name}(${VALID_ARGUMENTS.get(name) ?? ''})}" }\n`)
    .join('');
}

/** Whether the release has each function. Undefined where the control raised no error, as then nothing was shown. */
export function readFunctionCheck(
  names: readonly string[],
  diagnostics: readonly RawDiagnostic[],
): Record<string, boolean> | undefined {
  const [control, ...errors] = [CONTROL, ...names].map(
    (name, index) =>
      diagnostics.find(
        ({ severity, line, address }) => severity === 'error' && (line === index + 1 || address === `output.${name}`),
      )?.summary,
  );
  if (control === undefined) return undefined;
  const isKnown = (name: string, error: string | undefined): boolean =>
    VALID_ARGUMENTS.has(name) ? error === undefined : error !== control.replaceAll(CONTROL, name);
  return Object.fromEntries(names.map((name, index) => [name, isKnown(name, errors[index])]));
}
