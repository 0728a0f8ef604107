import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Phase } from '../../execution/job.js';
import { usesObjects } from '../../execution/job.js';
import { ARMED, makeSafe } from '../../execution/make-safe.js';
import { type OpenPhase, wrapperOf } from '../../execution/open-phase.js';
import { Trouble, UsageError } from '../../support/errors.js';
import { type Command, runAttached } from '../../support/process.js';
import { shellCommand } from '../../support/shell.js';
import { varArguments } from '../../terraform/steps/step.js';
import { APPLYING, TAKING_VARIABLES } from '../../terraform/subcommands.js';
import { judgeCell } from '../../verdict/cell/judge-cell.js';
import { judgeUpgrade } from '../../verdict/upgrades/judge-upgrade.js';
import type { WatchOptions } from '../options.js';
import type { Session } from '../session.js';
import type { SideOptions } from '../upgrade-jobs.js';
import { withCell } from './cell.js';
import type { ReproTarget } from './earlier-run.js';
import { echoCommand } from './echo.js';
import { giveUp, type HandOver, runVerbose, saveLogs } from './run-verbose.js';
import { withUpgrade } from './upgrade.js';

export interface InteractiveOptions extends ReproTarget, WatchOptions {
  /** In place of a release: work on the last side of this upgrade, over the state that the others leave. */
  readonly sides?: SideOptions | undefined;
  /** A Terraform command to run after `init`. Without one, the user's shell is opened. */
  readonly args?: readonly string[] | undefined;
  /** Called just before the terminal is handed over. From then on Ctrl-C is the child's. */
  readonly onAttach?: (() => void) | undefined;
}

const TERMINAL_VARIABLES = /^(TERM|COLORTERM|TERMINFO|NO_COLOR|LANG|LC_\w+|TZ|USER|LOGNAME|SHELL|EDITOR|VISUAL|PAGER)$/;

/** Runs a Terraform command or a shell in a cell's working copy, on this process's terminal, with the mocks alive. */
export function reproInteractively(options: InteractiveOptions): Promise<{ exitCode: number; logs: string[] }> {
  const subcommand = options.args?.find((word) => !word.startsWith('-')) ?? '';
  // Standard output is the command's alone.
  const onOutput = (text: string | Uint8Array): void => options.onOutput?.(text, 'stderr');
  const refuse = (why: string | undefined): void => {
    if (why && APPLYING.includes(subcommand)) throw new UsageError(`"${subcommand}" is refused: ${why}`);
  };
  let result: { exitCode: number; logs: string[] } | undefined;
  const handOver: HandOver = async ({ session, open, logs }, first) => {
    const { release } = open.phase;
    const notice = (message: string): void => session.emit({ type: 'notice', message });
    if (first.reason) throw new Trouble(first.reason.code, first.reason.message);
    if (first.status !== 'pass') notice(`init fails: ${first.diagnostics[0]?.summary}`);
    const refusal =
      first.status === 'pass'
        ? (await makeSafe(open))?.message
        : 'its provisioners cannot be made harmless until init passes';
    refuse(refusal);
    let exitCode = 1;
    if (first.status === 'pass' || !options.args) {
      const command = options.args ? terraformCommand(session, open, options.args) : shellIn(session, open, refusal);
      if (!options.args)
        notice(
          `"terraform" is now ${release.tool} ${release.version}, in a copy of the module. ${refusal ? `apply, destroy and test are refused: ${refusal}` : 'Its provisioners run no commands, but one that you add would'}. Leave with "exit".`,
        );
      else onOutput(open.secrets.mask(echoCommand(open, options.args, options.verbose ?? false)));
      session.signal.throwIfAborted();
      options.onAttach?.();
      exitCode = await runAttached(command, session.signal);
    }
    for (const fault of open.mocks?.faults() ?? [])
      notice(`The mock had a fault, so an error above may not be the module's: ${fault}`);
    result = { exitCode, logs: saveLogs(logs()) };
  };
  const watching = { ...options, onOutput };
  if (options.sides)
    return withUpgrade({ ...options, from: undefined, ...options.sides }, async (session, job) => {
      const selectPhases = (phases: readonly Phase[]): Phase[] =>
        phases.filter(({ branch }) => branch !== 'after-changes');
      const { record } = await runVerbose(session, job, watching, { handOver, selectPhases });
      return result ?? giveUp(session, judgeUpgrade(record));
    });
  return withCell(options, async ({ session, job, onOpen }) => {
    const selectPhases = (phases: readonly Phase[]): Phase[] => {
      refuse(phases.slice(-1).every(usesObjects) ? undefined : ARMED);
      return phases.slice(-1);
    };
    const { record } = await runVerbose(session, job, watching, { handOver, onOpen, selectPhases });
    return result ?? giveUp(session, judgeCell(record, session.proposed));
  });
}

function terraformCommand(session: Session, open: OpenPhase, args: readonly string[]): Command {
  const terminal = Object.entries(session.env).filter(([name]) => TERMINAL_VARIABLES.test(name));
  const vars = shellCommand(varArguments(open.phase.prepared.viewFor(open.phase.release).inputs.flagVars));
  const env = {
    ...(vars && Object.fromEntries(TAKING_VARIABLES.map((name) => [`TF_CLI_ARGS_${name}`, vars]))),
    ...Object.fromEntries(terminal),
    ...open.env,
    // Another init must not go to a registry.
    TF_CLI_ARGS_init: shellCommand([`-plugin-dir=${open.copy.pluginDir}`]),
  };
  return { file: open.binary.path, args, cwd: open.copy.cwd, env, wrapper: wrapperOf(open) };
}

/** The shell has the cell's HOME, so no start-up file of the user's brings back credentials or another terraform. Only Terraform is sandboxed. */
function shellIn(session: Session, open: OpenPhase, refusal: string | undefined): Command {
  const { release } = open.phase;
  const bin = join(open.copy.home, 'bin');
  const guard = [
    'for word in "$@"; do case $word in',
    '  -*) ;;',
    `  ${APPLYING.join('|')}) echo "tfmatrix: $word is refused:" ${shellCommand([refusal ?? ''])} >&2; exit 2 ;;`,
    '  *) break ;;',
    'esac; done',
  ];
  const script = [
    '#!/bin/sh',
    ...(refusal ? guard : []),
    `exec ${shellCommand([...(wrapperOf(open) ?? []), open.binary.path])} "$@"`,
  ];
  mkdirSync(bin);
  for (const name of new Set(['terraform', release.tool]))
    writeFileSync(join(bin, name), `${script.join('\n')}\n`, { mode: 0o755 });
  const prompt = `PS1='(${release.tool} ${release.version}) $ '\n`;
  for (const name of ['.bashrc', '.zshrc']) writeFileSync(join(open.copy.home, name), prompt);
  const command = terraformCommand(session, open, []);
  return {
    ...command,
    wrapper: undefined,
    file: session.env.SHELL || '/bin/sh',
    env: { ...command.env, PATH: `${bin}${delimiter}${command.env.PATH}` },
  };
}
