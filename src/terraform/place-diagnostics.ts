import type { Diagnostic } from '../model/diagnostic.js';
import { argumentsNamedIn, locateAddress, siteAt } from '../module/locate.js';
import type { BlockSite, ModuleTree } from '../module/tree.js';
import { compareText, uniqueBy } from '../support/collections.js';
import type { RawDiagnostic } from './diagnostics.js';
import { subjectOf } from './subject.js';

export interface Placed {
  readonly diagnostic: Diagnostic;
  /** The top-level block that it points into. */
  readonly site: BlockSite | undefined;
}

/** Finds the block of each diagnostic, and a position where Terraform names only an address. Errors come first. */
export function placeDiagnostics(raws: readonly RawDiagnostic[], tree: ModuleTree): Placed[] {
  const placed = raws.map(({ address, ...diagnostic }): Placed => {
    if (diagnostic.file !== null) return { diagnostic, site: siteAt(tree, diagnostic.file, diagnostic.line ?? 0) };
    const found = address === null ? undefined : locateAddress(tree, address);
    const argument = found && argumentsNamedIn(found.site.block, diagnostic.summary.replace(/^\S+: /, ' '))[0];
    return {
      diagnostic: { ...diagnostic, file: found?.site.file.path ?? null, line: argument?.line ?? found?.line ?? null },
      site: found?.site,
    };
  });
  const sites = new Map(
    placed.map(({ diagnostic, site }) => [{ ...diagnostic, ...subjectOf(diagnostic, site) }, site]),
  );
  return sortDiagnostics([...sites.keys()]).map((diagnostic) => ({ diagnostic, site: sites.get(diagnostic) }));
}

/** Terraform walks its graph in parallel, so the order in which it prints errors varies from run to run. */
export function sortDiagnostics<Some extends Diagnostic & { readonly address?: string | null }>(
  diagnostics: readonly Some[],
): Some[] {
  const keyOf = ({ severity, file, line, summary, detail, address, test }: Some): string =>
    [
      severity,
      file ?? '\uffff',
      String(line).padStart(9),
      summary,
      detail,
      file ?? address,
      test?.file,
      test?.run,
    ].join('\0');
  // Each step counts similar warnings again, so keep the highest count.
  const fullestFirst = diagnostics.toSorted((a, b) => (b.similar ?? 0) - (a.similar ?? 0));
  return uniqueBy(fullestFirst, keyOf).sort((a, b) => compareText(keyOf(a), keyOf(b)));
}
