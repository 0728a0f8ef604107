import type { RawDiagnostic } from '../diagnostics.js';
import type { ResourceChange } from '../plan/plan-snapshot.js';
import { plainError } from './output.js';
import { type StepContext, type StepDefinition, varArguments } from './step.js';

const HAS_CHANGES = 2;
const fileOf = ({ planFile }: StepContext): string => `${planFile}.2`;

/** A plan after apply, which fails if it would change a resource. Releases differ on whether reads and outputs count. */
export const replan: StepDefinition = {
  name: 'replan',
  arguments: (context) => [
    'plan',
    '-input=false',
    '-no-color',
    '-lock=false',
    '-detailed-exitcode',
    `-out=${fileOf(context)}`,
    ...varArguments(context.flagVars),
  ],
  uses: () => ({ providers: true, variables: true, data: true, objects: true }),
  async read(result, readOutput, context) {
    // Go exits with the same code after a panic.
    if (result.exitCode !== HAS_CHANGES || /^(panic|fatal error): /m.test(result.stderr)) return readOutput(result);
    const changes = await (await import('../plan/read-plan.js')).readChanges(fileOf(context));
    const { diagnostics } = readOutput({ ...result, exitCode: 0 });
    return {
      exitCode: Math.sign(changes.length),
      diagnostics: [...changes.map(toError), ...diagnostics],
      trouble: null,
      changed: changes.map(({ type, attributes }) => ({ type, attributes })),
    };
  },
};

function toError({ address, action, attributes }: ResourceChange): RawDiagnostic {
  const why = attributes.length > 0 ? `, for ${attributes.map((name) => `"${name}"`).join(', ')}` : '';
  return {
    ...plainError('The plan after apply is not empty'),
    detail: `It would ${action} ${address}${why}.`,
    address,
  };
}
