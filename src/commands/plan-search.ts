import { combineProviders, providerLister } from '../matrix/expand.js';
import type { SearchPlan } from '../questions/search-plan.js';
import type { Release } from '../versions/version.js';
import { isTool } from '../versions/version.js';
import type { Session } from './session.js';

/** Resolves what a search of one tool or provider holds fixed. `releases` are used only for a provider. */
export async function planSearch(
  session: Session,
  subject: string,
  releases: () => Promise<readonly Release[]>,
): Promise<SearchPlan> {
  const users = session.scenarios.filter(
    (prepared) => isTool(subject) || providerLister(prepared, subject, session.catalog),
  );
  const choices = users.map(async (prepared) =>
    (await combineProviders(prepared, session, subject)).map((choice) => ({
      ...choice,
      scenario: prepared.scenario.name,
    })),
  );
  return { subject, choices: (await Promise.all(choices)).flat(), releases: isTool(subject) ? [] : await releases() };
}
