import { checkConstraints, effectivePins } from '../../pins/allows.js';
import { isTofuPin } from '../../pins/pin.js';
import { listOf, quote } from '../../support/words.js';
import { type PinRules, pinRulesOf } from '../../terraform/capabilities.js';
import { allowsOnlyPasses } from '../status.js';
import type { JudgedPin } from './judge.js';

const rulesOf = (version: string): PinRules => pinRulesOf({ tool: 'tofu', version });

/**
 * Whether OpenTofu needs a pin of its own once Terraform's suggestion, if there is one, is in the `.tf` files.
 * A pass on an `unsafe` release is no reason to allow it.
 */
export function adviseTofu(
  judged: JudgedPin,
  forTerraform: string | null,
  unsafe: ReadonlySet<string>,
): { needsPin: boolean; notes: string[] } {
  const { dir, folders, pins } = judged;
  const isSafe = (version: string): boolean => !unsafe.has(version);
  const passes = judged.passes.filter(isSafe);
  const excludedPasses = judged.excludedPasses.filter(isSafe);
  // A hazard counts only where Terraform's suggestion would newly allow it.
  const failures = [...judged.failures, ...judged.unexplained, ...judged.excludedPasses.filter((one) => !isSafe(one))];
  const allows = (version: string): boolean => {
    const release = { tool: 'tofu', version } as const;
    const declared = effectivePins(folders, dir, 'tofu', release).map((pin) => pin.constraint);
    const constraints = forTerraform === null || rulesOf(version).ignoresTfPins ? declared : [forTerraform];
    return checkConstraints(constraints, 'tofu', version, release) === 'allows';
  };
  const notes =
    excludedPasses.length > 0 ? [`The pin excludes OpenTofu ${listOf(excludedPasses)}, where the module passes.`] : [];
  if (pins.some(isTofuPin)) return { needsPin: true, notes };

  const letIn = failures.filter(allows);
  const lost = passes.filter((version) => !allows(version));
  const needsPin = letIn.length + lost.length > 0;
  const newlyLost = lost.filter((version) => !excludedPasses.includes(version));
  if (forTerraform !== null && newlyLost.length > 0) {
    notes.push(`${quote(forTerraform)} would exclude OpenTofu ${listOf(newlyLost)}, where the module passes.`);
  }
  if (passes.length === 0) return { needsPin, notes };
  if (needsPin) notes.push('OpenTofu needs its own pin, in a .tofu file: it reads x.tofu in place of x.tf.');
  else if (forTerraform !== null && !allowsOnlyPasses(judged.standing) && judged.standing !== 'no-pin') {
    notes.push(`${quote(forTerraform)}, suggested for Terraform, fits OpenTofu too.`);
  }
  if (letIn.some((version) => rulesOf(version).ignoresTfPins)) {
    notes.push('From 1.12, OpenTofu ignores required_version in .tf files.');
  }
  if ([...letIn, ...lost].some((version) => rulesOf(version).reader !== 'tofu')) {
    notes.push('Before 1.8, OpenTofu reads no .tofu file and obeys the .tf pin alone.');
  }
  return { needsPin, notes };
}
