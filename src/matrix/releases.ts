import type { MatrixRequest } from '../config/load.js';
import { readSelector } from '../config/selectors.js';
import type { PreparedScenario } from '../execution/job.js';
import type { Listing } from '../install/types.js';
import { expandScenario, providerLister, resolveFor } from '../matrix/expand.js';
import { providerSourcesOf } from '../module/requirements.js';
import { allowsRelease } from '../pins/allows.js';
import { Trouble, UsageError } from '../support/errors.js';
import { didYouMean } from '../support/nearest.js';
import { isPrerelease, isTool, type Release } from '../versions/version.js';
import type { ExpandContext } from './expand.js';

/** What is needed to turn a selector into a version. */
export interface SelectorContext extends ExpandContext {
  readonly scenarios: readonly PreparedScenario[];
  readonly signal: AbortSignal;
}

/** Splits `tofu@1.9.1` or `aws@5.0.0`. The subject is undefined for a bare version. */
export function splitSubject(text: string): { subject: string | undefined; selector: string } {
  const at = text.indexOf('@');
  const subject = at === -1 ? undefined : text.slice(0, at).toLowerCase();
  return { subject: subject === 'opentofu' ? 'tofu' : subject, selector: text.slice(at + 1) };
}

/** How to list the releases of a tool, or of a provider that the scenarios use. */
export function listerFor({ scenarios, catalog }: SelectorContext, subject: string): () => Promise<Listing> {
  if (isTool(subject)) return () => catalog.listReleases(subject);
  const list = scenarios
    .map((prepared) => providerLister(prepared, subject, catalog))
    .find((lister) => lister !== undefined);
  if (list) return list;
  const used = scenarios.flatMap(({ whole }) => providerSourcesOf(whole.tree)).map(({ type }) => type);
  throw new UsageError(`the module uses no provider "${subject}".${didYouMean(subject, used)}`);
}

/** The one version that a selector stands for. */
export async function resolveOne(context: SelectorContext, subject: string, text: string): Promise<string> {
  const selector = readSelector(text, subject === 'terraform');
  if (typeof selector === 'string') throw new UsageError(selector);
  if (selector.kind === 'constraint')
    throw new UsageError(`"${text}" is a range. Name one release, such as 1.5.7, 1.5 or latest.`);
  const [version] = await resolveFor(
    context.scenarios[0] as PreparedScenario,
    subject,
    selector,
    listerFor(context, subject),
    context,
  );
  context.signal.throwIfAborted();
  if (version === undefined) throw new UsageError(`no ${subject} release matches "${text}"`);
  return version;
}

/** The releases to try a provider's versions on: those of the flags, else the newest that the pins allow. */
export async function releasesForProviderSearch(
  context: SelectorContext,
  options: Pick<MatrixRequest, 'terraform' | 'tofu'>,
): Promise<Release[]> {
  const { scenarios, catalog } = context;
  if (scenarios[0] && (options.terraform?.length || options.tofu?.length)) {
    const jobs = await expandScenario(
      { ...scenarios[0], scenario: { ...scenarios[0].scenario, providers: {} } },
      context,
    );
    return jobs.flatMap(({ tool, version }) => (version === null ? [] : { tool, version }));
  }
  const releases = (await catalog.listReleases('terraform')).obtainable
    .filter((version) => !isPrerelease(version))
    .map((version): Release => ({ tool: 'terraform', version }));
  const isAllowed = (release: Release): boolean =>
    scenarios.every(({ info }) => allowsRelease(info, context.proposed, release));
  const release = releases.findLast(isAllowed) ?? releases.at(-1);
  if (!release) throw new Trouble('unavailable', 'no source has a Terraform release');
  return [release];
}
