import { parseConstraint } from '../versions/constraint.js';
import { OLDEST_TERRAFORM, parseSelector, type Selector } from '../versions/selector.js';
import { compareSegments, isAtLeast, toVersion } from '../versions/version.js';

/** Gives the selector, or the reason why the text is not one. Only Terraform has an oldest release. */
export function readSelector(text: string, isTerraform: boolean): Selector | string {
  const selector = parseSelector(text);
  if (!selector) {
    return `${JSON.stringify(text)} is not a version or a range. Examples: 1.5.7, 1.5, latest, ">= 1.3, < 1.6".`;
  }
  if (isTerraform && isTooOld(selector)) {
    return `${JSON.stringify(text)} is below ${OLDEST_TERRAFORM}, the oldest Terraform that tfmatrix runs.`;
  }
  return selector;
}

function isTooOld(selector: Selector): boolean {
  if (selector.kind === 'exact') return !isAtLeast(selector.text, OLDEST_TERRAFORM);
  if (selector.kind === 'line')
    return selector.prefix.length > 1 && !isAtLeast(selector.prefix.join('.'), OLDEST_TERRAFORM);
  return (parseConstraint(selector.text) ?? []).some(({ operator, version }) => {
    const order = compareSegments(version, toVersion(OLDEST_TERRAFORM));
    if (operator === '<') return order <= 0;
    return order < 0 && (operator === '=' || operator === '<=' || (operator === '~>' && version.written > 2));
  });
}
