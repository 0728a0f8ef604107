import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { cli } from '../helpers/cli.js';
import { temporaryDir } from '../helpers/environment.js';
import { repositoryOf } from '../helpers/upgrades.js';

const MAIN = 'output "key" { value = file("key.txt") }\n';

/** git's own switch for its tests, since only root can give a folder away. */
const foreign = () => ({ GIT_TEST_ASSUME_DIFFERENT_OWNER: '1', HOME: temporaryDir(), GIT_CONFIG_NOSYSTEM: '1' });

test.each(['run . --changed v1 --terraform 1.9.8', 'upgrade . --from ref=last-tag,terraform=1.9.8'])(
  'in a checkout of another owner, "%s" names the cause and a fix that works',
  async (words) => {
    const options = { cwd: repositoryOf({ 'main.tf': '' }, { 'main.tf': '# new\n' }), env: foreign() };
    const args = words.split(' ');
    const refused = await cli(args, options);
    expect([refused.code, refused.text]).toEqual([2, expect.stringContaining('another user owns it')]);
    expect(refused.text).not.toContain('fetch-depth');
    const [fix] = /git config .*/.exec(refused.stderr);
    execFileSync('sh', ['-c', fix], { env: { PATH: process.env.PATH, ...options.env } });
    expect((await cli(args, options)).code).toBe(0);
  },
);

test('so does a run that must know whether git ignores a missing file', async () => {
  const cwd = repositoryOf({ 'main.tf': MAIN, '.gitignore': 'key.txt\n' }, {});
  const { code, text } = await cli(['run', '.', '--terraform', '1.9.8'], { cwd, env: foreign() });
  expect([code, text]).toEqual([3, expect.stringContaining('another user owns it')]);
});
