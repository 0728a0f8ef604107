import type { ResourceChange } from '../../model/plan.js';
import type { RawDiagnostic } from '../diagnostics.js';
import { plainError } from './output.js';
import { planOverState } from './plan-over-state.js';
import type { StepDefinition } from './step.js';

/** A plan after apply, which fails if it would change a resource. */
export const replan: StepDefinition = {
  ...planOverState,
  name: 'replan',
  destroys: false,
  // A cell keeps its first plan.
  readPlan: undefined,
  async read(...given) {
    const output = await planOverState.read(...given);
    const errors = (output.changed ?? []).map(toError);
    return { ...output, diagnostics: [...errors, ...output.diagnostics] };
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
