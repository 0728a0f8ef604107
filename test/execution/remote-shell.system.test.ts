import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { splitWords } from '../../src/execution/provisioners/remote-shell.js';
import { forAll, textOf } from '../helpers/property.js';

test('a command line is split and expanded as a shell does it', () => {
  const pieces = ['/', '~', '~/', '"', "'", '\\a', '\\ ', '\\$', '\\"', '$HOME/', '${USER}', '#', '.'];
  forAll(textOf(...pieces), (text) => {
    const line = `x ${text.replace(/~(?![/ ])/g, '~/')} y`;
    const env = { HOME: '/home/demo', USER: 'demo' };
    const { status, stdout } = spawnSync('/bin/sh', ['-c', `printf '%s\\0' ${line}`], { env, encoding: 'utf8' });
    const words = stdout.split('\0').slice(0, -1);
    expect(splitWords(line, 'demo')).toEqual(status === 0 ? { words } : { error: expect.any(String) });
  });
});
