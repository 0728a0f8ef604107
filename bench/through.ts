// A process that asks one build of tfmatrix through its library or its Action, and exits as the CLI would.
// Usage: node through.js library BUILD FUNCTION OPTIONS, or node through.js action BUILD COMMAND INPUTS
import { mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const [way, build = '', name = '', json = ''] = process.argv.slice(2);

if (way === 'library') {
  const library = await import(join(build, 'dist/index.js'));
  const result: { exitCode?: number; report?: { exitCode: number } } = await library[name](JSON.parse(json));
  process.exitCode = result.exitCode ?? result.report?.exitCode ?? 0;
} else {
  const { runActionSteps } = await import('./action-steps.js');
  const cacheDir = process.env.TFMATRIX_CACHE_DIR ?? '';
  const temp = mkdtempSync(join(tmpdir(), 'tfm-bench-action-'));
  // GitHub's own work of moving a cache is not measured, so the restored one is a link.
  const restore = ({ path = '' }): void => {
    if (path.endsWith('/cache'))
      for (const entry of readdirSync(cacheDir)) symlinkSync(join(cacheDir, entry), join(path, entry));
  };
  const { status, log } = runActionSteps({
    actionDir: build,
    workspace: process.cwd(),
    temp,
    inputs: { command: name, ...JSON.parse(json) },
    event: 'workflow_dispatch',
    runId: 1,
    services: { 'actions/cache/restore': restore, 'actions/cache/save': () => {}, 'actions/upload-artifact': () => {} },
  });
  rmSync(temp, { recursive: true });
  process.stderr.write(log);
  process.exitCode = status ?? 2;
}
