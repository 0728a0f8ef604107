import type { PreparedScenario } from '../execution/job.js';
import type { Catalog, CatalogOptions, Listing, ProviderAddress } from '../install/types.js';
import type { CellJob } from '../model/job.js';
import type { ProposedPins } from '../model/scenario.js';
import { allowsRelease, constraintsInForce } from '../pins/allows.js';
import { pinEdges } from '../pins/edges.js';
import { findListing } from '../providers/choose.js';
import { findRequiredProviders } from '../providers/required.js';
import { compareText, groupBy } from '../support/collections.js';
import { Trouble, UsageError } from '../support/errors.js';
import { BEFORE_SOURCES, MODERN } from '../terraform/capabilities.js';
import type { Selector } from '../versions/selector.js';
import { compareVersions, TOOLS } from '../versions/version.js';
import type { CellVersions } from './cell-job.js';
import { createCellJob } from './cell-job.js';
import { resolveEnd } from './pin-ends.js';
import type { Selection } from './selection.js';

export interface ExpandContext {
  readonly catalog: Catalog;
  readonly selection: Selection;
  readonly proposed: ProposedPins;
  readonly emit: CatalogOptions['emit'];
}

interface Picked {
  readonly selectors: readonly string[];
  readonly version: string | null;
}

export type ProviderChoice = Pick<CellVersions, 'providers' | 'selectors' | 'missing'>;

const MAX_CELLS = 100_000;
const LATEST: Selector = { kind: 'latest', text: 'latest' };

/** The cells of one scenario: its releases, oldest first and Terraform before OpenTofu, times its provider versions. */
export async function expandScenario(prepared: PreparedScenario, context: ExpandContext): Promise<CellJob[]> {
  const { scenario } = prepared;
  const byTool = await Promise.all(
    TOOLS.map(async (tool) => {
      const unlisted = tool === 'terraform' && scenario.terraform.length + scenario.tofu.length === 0;
      const edges = unlisted ? await edgeSelectors(prepared, context) : [];
      const picks = await pickVersions(
        prepared,
        tool,
        unlisted ? [...edges, LATEST] : scenario[tool],
        () => context.catalog.listReleases(tool),
        context,
      );
      return picks.map((pick) => ({ ...pick, tool }));
    }),
  );
  const combinations = await combineProviders(prepared, context);
  refuseTooMany(byTool.flat().length * combinations.length);
  return combinations.flatMap((combination) =>
    byTool.flat().map(({ tool, version, selectors }) => {
      const missing = { code: 'unavailable', message: `no ${tool} release matches "${selectors[0]}"` } as const;
      const at = { ...combination, tool, version, selectors: { ...combination.selectors, [tool]: selectors } };
      return createCellJob(scenario.name, version === null ? { ...at, missing } : at);
    }),
  );
}

export function refuseTooMany(cells: number): void {
  if (cells > MAX_CELLS)
    throw new UsageError(
      `the matrix has ${cells} runs or more, over the limit of ${MAX_CELLS}. Name fewer versions or scenarios`,
    );
}

async function edgeSelectors(
  { info }: PreparedScenario,
  { catalog, selection, proposed }: ExpandContext,
): Promise<Selector[]> {
  const allows = (version: string): boolean => allowsRelease(info, proposed, { tool: 'terraform', version });
  const name = `edges of ${[...new Set(constraintsInForce(info, proposed, 'terraform', MODERN))].join(', ') || 'no pin'}`;
  const versions = await selection.pick(
    'terraform',
    name,
    () => catalog.listReleases('terraform'),
    (listing) => pinEdges(allows, listing),
  );
  return versions.map((text) => ({ kind: 'exact', text }));
}

/** The versions that a selector stands for in one scenario. */
export function resolveFor(
  prepared: PreparedScenario,
  subject: string,
  selector: Selector,
  list: () => Promise<Listing>,
  context: ExpandContext,
): Promise<readonly string[]> {
  const isEnd = selector.kind === 'min' || selector.kind === 'max';
  return isEnd
    ? resolveEnd(prepared, subject, selector, list, context)
    : context.selection.resolve(subject, selector, list);
}

async function pickVersions(
  prepared: PreparedScenario,
  subject: string,
  selectors: readonly Selector[],
  list: () => Promise<Listing>,
  context: ExpandContext,
): Promise<Picked[]> {
  const resolved = await Promise.all(
    selectors.map(async (selector) => ({
      text: selector.text,
      versions: await resolveFor(prepared, subject, selector, list, context),
    })),
  );
  const found = groupBy(
    resolved.flatMap(({ text, versions }) => versions.map((version) => ({ text, version }))),
    ({ version }) => version,
  );
  const unmatched = new Set(resolved.filter(({ versions }) => versions.length === 0).map(({ text }) => text));
  return [
    ...[...found]
      .sort(([a], [b]) => compareVersions(a, b))
      .map(([version, picks]) => ({ version, selectors: picks.map(({ text }) => text) })),
    ...[...unmatched].map((text) => ({ version: null, selectors: [text] })),
  ];
}

/** The releases of a provider that a scenario uses, or undefined when it uses none of that name. */
export function providerLister(
  prepared: PreparedScenario,
  name: string,
  catalog: Catalog,
): (() => Promise<Listing>) | undefined {
  const address = providerAddress(prepared, name);
  return address && (async () => (await findListing(address, BEFORE_SOURCES, catalog)).listing);
}

/** Undefined where the scenario uses no provider of that name. */
export function providerAddress(prepared: PreparedScenario, name: string): ProviderAddress | undefined {
  const { tree } = (prepared.withTests ?? prepared).whole;
  return findRequiredProviders(tree, MODERN).find((required) => required.name === name)?.address;
}

/** Every combination of the listed versions of the providers that a scenario uses. */
export async function combineProviders(
  prepared: PreparedScenario,
  context: ExpandContext,
  except?: string,
): Promise<ProviderChoice[]> {
  let combinations: ProviderChoice[] = [{ providers: {}, selectors: {} }];
  for (const [name, { versions = [] }] of Object.entries(prepared.scenario.providers).sort(([a], [b]) =>
    compareText(a, b),
  )) {
    const list = versions.length > 0 && name !== except ? providerLister(prepared, name, context.catalog) : undefined;
    if (!list) continue;
    let trouble: string | undefined;
    const picks = await pickVersions(prepared, name, versions, list, context).catch((error: unknown): Picked[] => {
      if (!(error instanceof Trouble)) throw error;
      trouble = error.message;
      return versions.map(({ kind, text }) => ({ selectors: [text], version: kind === 'exact' ? text : null }));
    });
    refuseTooMany(combinations.length * picks.length);
    combinations = combinations.flatMap((combination) =>
      picks.map(({ version, selectors }) => ({
        ...combination,
        providers: { ...combination.providers, [name]: version ?? selectors[0] ?? '' },
        selectors: { ...combination.selectors, [name]: selectors },
        ...(version === null && {
          missing: {
            code: 'provider-unavailable',
            message: trouble ?? `no release of provider ${name} matches "${selectors[0]}"`,
          } as const,
        }),
      })),
    );
  }
  return combinations;
}
