import { posix } from 'node:path';
import type { Report } from '../../model/report.js';
import type { PinToChange } from '../../model/upgrade.js';
import { groupBy, uniqueBy } from '../../support/collections.js';
import { listOf, quote } from '../../support/words.js';
import { labelOf, targetsOf } from '../migration/targets.js';
import { count } from '../text.js';
import { code, type Detail, type Item, joinPhrases, type Phrase, phrase, placeName, remark } from './item.js';

const MOST_PLACES = 3;
const NOUNS: Readonly<Record<PinToChange['kind'], string>> = {
  pin: 'pin',
  'version-file': 'version file',
  'lock-file': 'lock file',
};

/** For each target: the pins, version files and lock files that the real upgrade has to change. */
export function pinsToChangeItems(report: Report): Item[] {
  return targetsOf(report).flatMap((target) => {
    const all = uniqueBy(
      target.upgrades.flatMap(({ pinsToChange = [] }) => pinsToChange),
      (pin) => (pin.kind === 'pin' ? `${pin.subject} ${placeName(pin)}` : pin.file),
    );
    if (all.length === 0) return [];
    const ofKind = (wanted: string): PinToChange[] => all.filter(({ kind }) => kind === wanted);
    const totals = Object.entries(NOUNS).flatMap(([kind, noun]) =>
      ofKind(kind).length > 0 ? count(ofKind(kind).length, noun) : [],
    );
    const tool = target.upgrades.some(({ to }) => 'terraform' in to) ? 'terraform' : 'tofu';
    const lockDirs = ofKind('lock-file').map(({ file }) => posix.dirname(file));
    return remark(
      [`To move to ${labelOf(target)}, change ${listOf(totals)}:`],
      [
        ...[...groupBy(ofKind('pin'), ({ value }) => value)].flatMap(([value, own], index) =>
          listDetails(index === 0 ? 'pins' : '', phrase`${code(quote(value))} at`, own.map(placeName)),
        ),
        ...listDetails('files', ['Set the version in'], ofKind('version-file').map(placeName)),
        ...listDetails('locks', phrase`Run ${code(`${tool} init -upgrade`)} in`, lockDirs),
      ],
    );
  });
}

/** The full report names every place. */
function listDetails(label: string, lead: Phrase, places: readonly string[]): Detail[] {
  if (places.length === 0) return [];
  const names = places.map((place): Phrase => [place === '.' ? 'this folder' : code(place)]);
  const rest = names.length > MOST_PLACES + 1 ? names.splice(MOST_PLACES) : [];
  return [
    { label, text: phrase`${lead} ${joinPhrases(names, ', ')}${rest.length > 0 ? ` and ${rest.length} more` : ''}` },
    ...(rest.length > 0 ? [{ label: '', text: joinPhrases(rest, ', '), minor: true }] : []),
  ];
}
