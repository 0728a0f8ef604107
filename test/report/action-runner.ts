import { cpSync, existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { runActionSteps } from '../../bench/action-steps.js';
import { cachePath, cacheRoot } from '../../src/support/cache-layout.js';
import { projectDir, sharedCacheDir, temporaryDir, testSource } from '../helpers/environment.js';

/** Runs the action on one repository, night after night, and keeps its caches and artifacts in folders. */
export function createRunner(workspace, { env = {}, wrapperFor = () => [] } = {}) {
  if (!existsSync(join(projectDir, 'dist/cli/main.js'))) throw new Error('Build first: npm run build');
  const [store, temp, artifacts] = [temporaryDir(), temporaryDir(), temporaryDir()];
  const saved = [];
  let runs = 0;

  const services = {
    'actions/cache/restore': ({ path, key, 'restore-keys': prefix }) => {
      const hit = saved.findLast((name) => name.startsWith(prefix));
      if (hit) cpSync(join(store, hit), path, { recursive: true, verbatimSymlinks: true });
      else if (path.endsWith('/cache')) shareBinaries(path);
      return { 'cache-primary-key': key };
    },
    'actions/cache/save': ({ path, key }) => {
      cpSync(path, join(store, key), { recursive: true, verbatimSymlinks: true });
      saved.push(key);
      rmSync(path, { recursive: true });
    },
    'actions/upload-artifact': ({ name, path }) => cpSync(path, join(artifacts, name), { recursive: true }),
  };

  function run(inputs = {}, event = 'schedule') {
    rmSync(temp, { recursive: true });
    mkdirSync(temp);
    return runActionSteps({
      ...{ actionDir: projectDir, workspace, temp, inputs, event, runId: ++runs, services },
      env: { TFMATRIX_SOURCE: testSource, ...env },
      wrapper: wrapperFor([temp, workspace]),
    });
  }

  return { run, artifacts, saved };
}

/** A new cache starts without results, but with the binaries that other tests have downloaded. */
function shareBinaries(cacheDir) {
  mkdirSync(cacheRoot(cacheDir), { recursive: true });
  for (const area of ['binaries', 'lists']) {
    mkdirSync(cachePath(sharedCacheDir, area), { recursive: true });
    symlinkSync(cachePath(sharedCacheDir, area), cachePath(cacheDir, area));
  }
}
