import type { Report } from '../../model/report.js';
import { groupBy } from '../../support/collections.js';
import { sortVersions } from '../../versions/version.js';
import { listSome, shorten } from '../text.js';
import { code, type Item, phrase, type Section } from './item.js';

const MOST_VERSIONS = 3;
const LONGEST_ERROR = 300;

/** The providers that their profile did not configure. A pass then shows much less, so this comes before the results. */
export function profilesSection({ cells, probes, upgrades = [] }: Report): Section | null {
  const errors = [
    ...[...cells, ...probes].flatMap(({ providers }) =>
      Object.entries(providers).flatMap(([provider, { version, profileError: error }]) =>
        error === undefined ? [] : { provider, version, error },
      ),
    ),
    ...upgrades.flatMap(({ profileErrors = [] }) => profileErrors),
  ];
  const items = [...groupBy(errors, ({ provider }) => provider)].map(([provider, own]): Item => {
    const versions = listSome(sortVersions(new Set(own.flatMap(({ version }) => version ?? []))), MOST_VERSIONS);
    const causes = [...new Set(own.map(({ error }) => shorten(error, LONGEST_ERROR)))].slice(0, MOST_VERSIONS);
    return {
      symbol: '▲',
      tone: 'warn',
      title: [
        `${provider} ${versions} could not be configured, so its plans were mocked and its own checks did not run.`,
      ],
      details: [
        ...causes.map((cause) => ({ label: 'why', text: [cause] })),
        { label: 'fix', text: phrase`Set ${code(`providers.${provider}.profile`)} in matrix.yml, or update tfmatrix.` },
      ],
    };
  });
  return items.length === 0 ? null : { heading: 'A provider could not be configured', items };
}
