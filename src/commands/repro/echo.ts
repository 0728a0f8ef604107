import { basename } from 'node:path';
import type { OpenPhase } from '../../execution/open-phase.js';
import { TOOL_NAMES } from '../../report/grid.js';
import { oneLine, plainText } from '../../report/text.js';
import { shellCommand } from '../../support/shell.js';

/** Flags that only suit Terraform to running unattended in a copy. */
const PLUMBING = /^-(input=false|no-color|lock=false|plugin-dir=.*)$/;

/** What comes before a phase's commands: one line, or with `verbose` its folder and environment. */
export function echoStart(open: OpenPhase, verbose: boolean): string {
  const { release, prepared } = open.phase;
  const place = `a ${open.sandbox ? 'sandboxed ' : ''}copy of ${prepared.scenario.name}`;
  const heading = plainText(oneLine(`# ${TOOL_NAMES[release.tool]} ${release.version}, in ${place}`));
  const variables = Object.entries(open.env).flatMap(([name, value]) => (name === 'PATH' ? [] : `${name}=${value}`));
  const setUp = [
    ['cd', open.copy.cwd],
    ['export', ...variables],
  ].map((words) => `$ ${shellCommand(words)}\n`);
  return [`${heading}\n`, ...(verbose ? setUp : [])].join('');
}

/** A command as a person would type it, or with `verbose` exactly as it runs. */
export function echoCommand({ binary, phase, copy }: OpenPhase, args: readonly string[], verbose: boolean): string {
  const shorten = (arg: string): string => arg.replace(copy.planFile, basename(copy.planFile));
  const words = verbose
    ? [binary.path, ...args]
    : [phase.release.tool, ...args.filter((arg) => !PLUMBING.test(arg)).map(shorten)];
  return `$ ${shellCommand(words)}\n`;
}
