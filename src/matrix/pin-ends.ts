import type { PreparedScenario } from '../execution/job.js';
import type { CatalogOptions, Listing } from '../install/types.js';
import type { ProposedPins } from '../model/scenario.js';
import { allowsRelease, checkConstraints, constraintsInForce } from '../pins/allows.js';
import { findRequiredProviders } from '../providers/required.js';
import { MODERN } from '../terraform/capabilities.js';
import { resolveSelector, type Selector } from '../versions/selector.js';
import { isPrerelease, isTool } from '../versions/version.js';
import type { Selection } from './selection.js';

/** The version that `min` or `max` stands for in a scenario: the lowest or highest that its pins allow and a source has. */
export function resolveEnd(
  { info, whole, prefix = '' }: PreparedScenario,
  subject: string,
  selector: Selector,
  list: () => Promise<Listing>,
  {
    selection,
    proposed,
    emit,
  }: { readonly selection: Selection; readonly proposed: ProposedPins; readonly emit: CatalogOptions['emit'] },
): Promise<readonly string[]> {
  const remote = findRequiredProviders(whole.tree, MODERN).flatMap(({ name, pins }) =>
    name === subject ? pins.filter(({ local }) => !local) : [],
  );
  const constraints = [
    ...constraintsInForce(info, proposed, subject, MODERN),
    ...remote.map(({ pin }) => pin.constraint),
  ];
  const allows = (version: string): boolean =>
    isTool(subject)
      ? allowsRelease(info, proposed, { tool: subject, version })
      : checkConstraints(constraints, subject, version, MODERN) === 'allows';
  return selection.pick(subject, `${selector.text} of ${prefix}${info.dir}`, list, (listing) => {
    const released = listing.released.filter((version) => !isPrerelease(version) && allows(version));
    const [taken] = resolveSelector(selector, { ...listing, released });
    const end = released.at(selector.kind === 'min' ? 0 : -1);
    if (taken !== end)
      emit({
        type: 'notice',
        message: `${subject} ${selector.text} is ${taken}, used instead of ${end}, which is unavailable.`,
      });
    return taken === undefined ? [] : [taken];
  });
}
