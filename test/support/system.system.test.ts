import { ChildProcess } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fetchAll, initMatrix, loadMatrix, run, upgrade } from '../../src/index.js';
import { launchProvider } from '../../src/providers/mock/real/launch.js';
import { runProcess } from '../../src/support/process.js';
import { cellEnvironment } from '../../src/terraform/environment.js';
import { cli } from '../helpers/cli.js';
import { temporaryDir } from '../helpers/environment.js';
import { writeTree } from '../helpers/tree.js';

function pretendPlatform(platform) {
  const real = Object.getOwnPropertyDescriptor(process, 'platform');
  Object.defineProperty(process, 'platform', { value: platform });
  onTestFinished(() => void Object.defineProperty(process, 'platform', real));
}

const launch = (path) =>
  launchProvider({ binary: { path } }, [5], {
    scratchDir: temporaryDir(),
    timeoutMs: 60_000,
    signal: new AbortController().signal,
    sandbox: null,
  });

test('on Windows, the library points to WSL', async () => {
  const cwd = writeTree({ 'main.tf': '' });
  pretendPlatform('win32');
  const calls = [run, upgrade, fetchAll, loadMatrix].map((call) => call({ cwd, dirs: ['.'], offline: true }));
  for (const { reason } of await Promise.allSettled([...calls, initMatrix(cwd)]))
    expect(reason).toMatchObject({ name: 'UsageError', message: expect.stringContaining('WSL') });
});

test('on Windows, the command points to WSL', async () => {
  const cwd = writeTree({ 'windows.cjs': "Object.defineProperty(process, 'platform', { value: 'win32' });" });
  const env = { NODE_OPTIONS: `--require ${join(cwd, 'windows.cjs')}` };
  expect(await cli(['cache', 'ls'], { cwd, env })).toMatchObject({ code: 2, stderr: expect.stringContaining('WSL') });
});

test('a Mac without Rosetta is told how to get it', async () => {
  pretendPlatform('darwin');
  // What Node.js throws there for a program that is built for Intel.
  const refusal = Object.assign(new Error('spawn Unknown system error -86'), { errno: -86, syscall: 'spawn' });
  const { spawn } = ChildProcess.prototype;
  const spy = vi.spyOn(ChildProcess.prototype, 'spawn').mockImplementation(function (options) {
    if (options.file.startsWith('/intel/')) throw refusal;
    return spawn.call(this, options);
  });
  onTestFinished(() => spy.mockRestore());
  const trouble = { code: 'system', message: expect.stringContaining('softwareupdate --install-rosetta') };
  const command = { file: '/intel/terraform', args: [], env: {} };
  await expect(runProcess(command, { timeoutMs: 1000 })).rejects.toMatchObject(trouble);
  await expect(launch('/intel/terraform-provider-null')).rejects.toMatchObject(trouble);
});

test.each([
  ['darwin', 'asyncpreemptoff=1'],
  ['linux', ''],
])('on %s, Terraform and providers get GODEBUG "%s"', async (platform, expected) => {
  const provider = join(writeTree({ provider: '#!/bin/sh\nprintf %s "$GODEBUG" > "$0.seen"\n' }), 'provider');
  chmodSync(provider, 0o755);
  pretendPlatform(platform);
  await expect(launch(provider)).rejects.toThrow('did not start');
  expect(readFileSync(`${provider}.seen`, 'utf8')).toBe(expected);
  expect(cellEnvironment({ passed: {} }).GODEBUG ?? '').toBe(expected);
});
