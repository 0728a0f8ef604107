import { isJsonObject } from '../support/json.js';
import type { Mirror } from './mirror.js';

const LONGEST = 400;

/** The errors in Terragrunt's JSON log. The lines between those are what a `run_cmd` printed. */
export function readErrors(log: string): string[] {
  return log.split('\n').flatMap((line) => {
    try {
      const entry: unknown = JSON.parse(line);
      return isJsonObject(entry) && entry.level === 'error' ? String(entry.msg) : [];
    } catch {
      return [];
    }
  });
}

/** Why a unit could not be rendered, and what to supply. It quotes no line of a file, since that may hold a secret. */
export function explainErrors(errors: readonly string[], log: string, mirror: Mirror): string {
  const text = errors.join('\n');
  const variables = [...new Set(text.match(/(?<=Required environment variable )\w+/g))];
  if (variables.length > 0)
    return `Terragrunt needs ${variables.join(', ')}. Set it, and add "env: [${variables.join(', ')}]" to this unit's scenario in matrix.yml`;
  const [, file, line] = /^ {2}on (.*) line (\d+)/m.exec(text) ?? [];
  const place = file === undefined ? '' : ` at ${mirror.locate(file, Number(line))}`;
  const missing = /exec: "([^"]+)": executable file not found/.exec(text)?.[1];
  if (missing) return `run_cmd${place} needs the command ${missing}. Put it on PATH, or a script that stands in for it`;
  const command = /Failed to execute "(\S+?)[ "]/.exec(text)?.[1];
  if (command) {
    const printed = log.split('\n').findLast((some) => some.trim() !== '' && !some.startsWith('{"time"')) ?? '';
    return `run_cmd${place} failed: ${command} ended with "${printed.trim().slice(0, LONGEST)}". It has no network or credentials, so put a script on PATH that stands in for the command that needs them`;
  }
  const [summary = log, ...rest] = errors;
  const detail = rest.find((some) => !/^(\s|with |Error: |error occurred|\d+ errors occurred|$)/.test(some)) ?? '';
  const cause = [summary.replace(/^(Error: |error occurred:\s+\* )/, ''), detail].filter(Boolean).join(': ');
  return `Terragrunt cannot render it${place}: ${cause.replace(/\s+/g, ' ').trim().replace(/\.$/, '').slice(0, LONGEST)}`;
}
