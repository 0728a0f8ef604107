#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { VERSION } from '../support/package-info.js';
import { refuseWindows } from '../support/system.js';
import { addBisect } from './bisect.js';
import { addCache } from './cache.js';
import { addCheck } from './check.js';
import { addFetch } from './fetch.js';
import { withExamples } from './flags.js';
import { addInit } from './init.js';
import { addList } from './list.js';
import { addPin } from './pin.js';
import { addReport } from './report.js';
import { addRepro } from './repro.js';
import { addRun } from './run.js';
import { addUpgrade } from './upgrade.js';

// Each command imports its work only when it runs, which keeps --help and --version quick.
const program = new Command('tfmatrix')
  .description('Test a Terraform module on many versions, with no cloud and no credentials.')
  .version(VERSION, '-V, --version', 'show the version')
  .helpOption('-h, --help', 'show this help')
  .helpCommand('help [command]', "show a command's help")
  .option('--debug', 'show stack traces')
  .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
  .hook('preAction', refuseWindows)
  .exitOverride();
for (const add of [
  addCheck,
  addRun,
  addUpgrade,
  addPin,
  addBisect,
  addRepro,
  addReport,
  addInit,
  addList,
  addFetch,
  addCache,
])
  add(program);
withExamples(program, ['check', 'run . --terraform 1.5,latest', 'pin --write', 'run --help']);

// A reader such as `head` may leave early. The run goes on, as its files and exit code still count.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

async function fail(error: unknown): Promise<void> {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else process.exitCode = (await import('./failure.js')).reportFailure(error, process.argv.includes('--debug'));
}

// Node's own exit code for this is 1, which would read as a verdict.
process.on('uncaughtException', (error) => {
  // Our own files may be gone, after an upgrade.
  fail(error).then(
    () => process.exit(),
    () => process.exit(3),
  );
});
program.parseAsync().catch(fail);
