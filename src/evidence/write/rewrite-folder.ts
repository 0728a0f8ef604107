import { applyEdits, replaceWithString } from '../../hcl/edit.js';
import { findPins, type PinSite } from '../../hcl/pin-sites.js';
import { UsageError } from '../../model/errors.js';
import { isTofuFile } from '../../model/pins.js';
import type { ModuleFile } from '../../modules/folder.js';
import { bundledReleases } from '../../releases/bundled-releases.js';
import { satisfies } from '../../versions/constraint.js';
import { isAtLeast, isTool } from '../../versions/version.js';
import { IGNORES_TF_PINS } from '../pins/tofu.js';
import { citePin } from '../words.js';
import { providerTypeOf, type Rewrite } from './add-pin.js';

/** One rewrite for each file of a folder that pins the subject, even where the pin is already right. */
export function replacePins(files: readonly ModuleFile[], subject: string, constraint: string): Rewrite[] {
  const rewrites = files.flatMap((file) => {
    const sites = findPins(file).filter(({ kind, name }) =>
      isTool(subject)
        ? kind === 'core' && isTofuFile(file.name) === (subject === 'tofu')
        : kind === 'provider' && providerTypeOf(files, name) === subject,
    );
    return sites.length > 0 ? [{ name: file.name, original: file, text: replaced(file, sites, constraint) }] : [];
  });
  return subject === 'tofu' ? [...rewrites, ...shadowNarrowPins(files, constraint)] : rewrites;
}

function replaced(file: ModuleFile, sites: readonly PinSite[], constraint: string): string {
  const stale = sites.filter((site) => site.constraint !== constraint);
  return applyEdits(
    file.text,
    stale.map(({ value }) => replaceWithString(file, value, constraint)),
  );
}

/** OpenTofu obeys a `.tf` pin up to 1.11, so one that would narrow the new pin is hidden behind a `.tofu` copy. */
function shadowNarrowPins(files: readonly ModuleFile[], constraint: string): Rewrite[] {
  const wanted = bundledReleases('tofu').filter(
    (version) => !isAtLeast(version, IGNORES_TF_PINS) && satisfies(constraint, version),
  );
  return files.flatMap((file) => {
    if (isTofuFile(file.name) || !file.readBy.includes('tofu')) return [];
    const sites = findPins(file).filter(({ kind }) => kind === 'core');
    const narrow = sites.find((site) => !wanted.every((version) => satisfies(site.constraint, version)));
    if (!narrow) return [];
    if (file.blocks.some(({ type }) => type !== 'terraform')) {
      const pin = citePin({ constraint: narrow.constraint, file: file.path, line: narrow.value.line });
      throw new UsageError(
        `OpenTofu would still obey ${pin}. Move that terraform block to a file of its own, so that a .tofu file can replace it.`,
      );
    }
    const name = file.name.replace(/\.tf(\.json)?$/, '.tofu$1');
    return [{ name, original: undefined, text: replaced(file, sites, constraint) }];
  });
}
