import { spawnSync } from 'node:child_process';
import { chmodSync, copyFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readReport } from '../../src/commands/read-report.js';
import { realBinary } from '../helpers/binaries.js';
import { findProgram, projectDir, temporaryDir } from '../helpers/environment.js';
import { hasSandbox } from '../helpers/isolated.js';
import { isAll } from '../helpers/sample.js';
import { writeTree } from '../helpers/tree.js';
import { createRunner } from './action-runner.js';
import { createMachine } from './new-machine.js';

const FILES = { 'main.tf': 'output "a" { value = 1 }', 'matrix.yml': 'terraform: [1.9.8]' };

// These install bubblewrap from this machine's own package sources.
describe.runIf(isAll && hasSandbox && process.getuid() === 0 && findProgram('dpkg'))(
  'as a user with sudo and no bwrap',
  () => {
    async function runPullRequest(allowsUserNamespaces) {
      const bin = temporaryDir();
      copyFileSync((await realBinary('terraform', '1.9.8')).path, join(bin, 'terraform'));
      chmodSync(bin, 0o755);
      const env = { TFMATRIX_SOURCE: 'installed', PATH: `${bin}:${process.env.PATH}` };
      const { run } = createRunner(writeTree(FILES), { env, wrapperFor: createMachine({ allowsUserNamespaces }) });
      return run({ cache: 'false' }, 'pull_request');
    }

    test("the action's steps end in a sandboxed run", async () => {
      const { status, log, outputs } = await runPullRequest(true);
      expect(status, log).toBe(0);
      expect(readReport(join(outputs.reports, 'report.json')).cells).toMatchObject([
        { status: 'pass', sandboxed: true },
      ]);
    });

    test('with user namespaces denied, they end in the refusal', async () => {
      const { status, log, outputs } = await runPullRequest(false);
      expect([status, outputs.verdict]).toEqual([2, 'error']);
      expect(log).toMatch(/A sandbox is required on a pull request.*bwrap: .*namespace.*--sandbox off/s);
    });
  },
);

test('where AppArmor refuses bubblewrap, the script loads a profile for that one program', () => {
  // No kernel here has Ubuntu's rule, so these four stand in for it.
  const bin = temporaryDir();
  const programs = {
    bwrap: `test -f ${bin}/profile`,
    sysctl: 'test "$*" = "-n kernel.apparmor_restrict_unprivileged_userns" && echo 1',
    apparmor_parser: `cat > ${bin}/profile`,
    sudo: 'shift; exec "$@"',
  };
  for (const [name, line] of Object.entries(programs))
    chmodSync(join(writeTree({ [name]: `#!/bin/sh\n${line}\n` }, bin), name), 0o755);
  const env = { PATH: `${bin}:${process.env.PATH}` };
  expect(spawnSync(join(projectDir, 'scripts/install-sandbox.sh'), { env }).status).toBe(0);
  expect(readFileSync(join(bin, 'profile'), 'utf8')).toMatch(
    / \/usr\/bin\/bwrap flags=\(unconfined\) \{\s+userns,\s+\}/,
  );
});

test.skipIf(!hasSandbox)('on a pull request, the action refuses env: unless trust-config is set', () => {
  const { run } = createRunner(
    writeTree({ ...FILES, 'matrix.yml': 'terraform: [1.9.8]\nscenarios: [{ path: ., env: A }]' }),
  );
  const refused = run({}, 'pull_request');
  expect([refused.outputs.verdict, refused.log]).toEqual(['error', expect.stringContaining('trust-config: true')]);
  expect(existsSync(join(refused.outputs.reports, 'report.json'))).toBe(false);
  expect(run({ 'trust-config': 'true' }, 'pull_request').outputs.verdict).toBe('passed');
});
