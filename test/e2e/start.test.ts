import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { cliPath } from '../helpers/cli.js';

const WATCH = `
const vm = require('node:vm');
vm.Script = class extends vm.Script {
  constructor(...given) { super(...given); console.log('rejected: ' + this.cachedDataRejected); }
};
require('node:module').syncBuiltinESMExports();
import(process.argv[1]);`;

test('the command starts from the bytecode of the build', () => {
  const printed = execFileSync(process.execPath, ['-e', WATCH, cliPath, '--version'], { encoding: 'utf8' });
  expect(new Set(printed.match(/rejected: \w+/g))).toEqual(new Set(['rejected: false']));
});
