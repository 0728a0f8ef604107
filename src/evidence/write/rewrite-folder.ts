import { applyEdits, replaceWithString } from '../../hcl/edit.js';
import { findPins, type PinSite } from '../../hcl/pin-sites.js';
import { UsageError } from '../../model/errors.js';
import { isTofuFile } from '../../model/pins.js';
import type { ModuleFile } from '../../modules/folder.js';
import { sourceOf } from '../../modules/requirements.js';
import { bundledReleases } from '../../releases/bundled-releases.js';
import { satisfies } from '../../versions/constraint.js';
import { isAtLeast, isTool } from '../../versions/version.js';
import { IGNORES_TF_PINS } from '../pins/tofu.js';
import { citePin } from '../words.js';
import type { Rewrite } from './add-pin.js';

/** One rewrite for each file of a folder that pins the subject, even where the pin is already right. */
export function replacePins(files: readonly ModuleFile[], subject: string, constraint: string): Rewrite[] {
  if (subject === 'tofu') refuseNarrowing(files, constraint);
  return files.flatMap((file) => {
    const sites = findPins(file).filter(({ kind, name }) =>
      isTool(subject)
        ? kind === 'core' && isTofuFile(file.name) === (subject === 'tofu')
        : kind === 'provider' && sourceOf({ files }, name).type === subject,
    );
    return sites.length > 0 ? [{ name: file.name, original: file, text: replaced(file, sites, constraint) }] : [];
  });
}

function replaced(file: ModuleFile, sites: readonly PinSite[], constraint: string): string {
  const stale = sites.filter((site) => site.constraint !== constraint);
  return applyEdits(
    file.text,
    stale.map(({ value }) => replaceWithString(file, value, constraint)),
  );
}

/** Up to 1.11 OpenTofu also obeys the pins of `.tf` files, which a `.tofu` pin beside them cannot loosen. */
function refuseNarrowing(files: readonly ModuleFile[], constraint: string): void {
  const wanted = bundledReleases('tofu').filter(
    (version) => !isAtLeast(version, IGNORES_TF_PINS) && satisfies(constraint, version),
  );
  for (const file of files.filter(({ name, readBy }) => !isTofuFile(name) && readBy.includes('tofu'))) {
    const narrow = findPins(file).find(
      (site) => site.kind === 'core' && !wanted.every((version) => satisfies(site.constraint, version)),
    );
    if (!narrow) continue;
    const pin = citePin({ constraint: narrow.constraint, file: file.path, line: narrow.value.line });
    const twin = file.name.replace(/\.tf(\.json)?$/, '.tofu$1');
    throw new UsageError(`OpenTofu would still obey ${pin}. Copy that file to ${twin}, which it reads instead.`);
  }
}
