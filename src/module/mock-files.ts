import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { MockRule } from '../config/matrix.js';
import { attributeOf, constantOf } from '../hcl/query.js';
import { readHclFile } from '../hcl/read.js';
import type { Boundary } from './files/boundary.js';
import { isLocal, type ModuleTree } from './tree.js';

const KINDS: Readonly<Record<string, MockRule['kind']>> = { mock_data: 'data', mock_resource: 'resource' };

/** The `mock_data` and `mock_resource` defaults of `*.tfmock.hcl` files, beside a module or under its tests. */
export function readMockFiles(tree: ModuleTree, boundary: Boundary): MockRule[] {
  const paths = tree.folders.filter(isLocal).flatMap(({ dir }) =>
    readdirSync(dir, { withFileTypes: true }).flatMap((item) => {
      const searched = item.isDirectory() && /^(tests?|testing|mocks?)$/.test(item.name);
      return searched ? findBeneath(join(dir, item.name), 2) : [join(dir, item.name)].filter(isMockFile);
    }),
  );
  return paths
    .filter((path) => boundary.mayReadCode(path))
    .flatMap((path) =>
      readHclFile(path).blocks.flatMap((block): MockRule[] => {
        const kind = KINDS[block.type];
        const type = block.labels[0];
        const defaults = attributeOf(block, 'defaults')?.value;
        if (typeof kind !== 'string' || type === undefined || defaults?.kind !== 'object') return [];
        const values = defaults.items.flatMap(({ name, value }) => {
          const constant = constantOf(value);
          return constant === undefined ? [] : [[name, constant] as const];
        });
        return [{ kind, type, when: {}, values: Object.fromEntries(values), origin: null }];
      }),
    );
}

function isMockFile(path: string): boolean {
  return path.endsWith('.tfmock.hcl');
}

function findBeneath(dir: string, depth: number): string[] {
  return readdirSync(dir, { withFileTypes: true }).flatMap((item) => {
    if (!item.isDirectory()) return [join(dir, item.name)].filter(isMockFile);
    return depth > 0 && !item.name.startsWith('.') ? findBeneath(join(dir, item.name), depth - 1) : [];
  });
}
