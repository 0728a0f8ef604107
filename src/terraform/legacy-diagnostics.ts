import type { RawDiagnostic } from './diagnostics.js';

const SYNTAX = /Error (?:parsing|loading) ((?:(?!: ).)+?\.(?:tf|tfvars)(?:\.json)?): (?:At (\d+):\d+: )?(.*)/;
const ADDRESS = /^((?:module\.[\w-]+\.)*(?:data\.)?[\w-]+\.[\w-]+)(?:\[\d+\]|\.[\w-]+)?(?: \([\w #]+\))?: /;
const QUOTED_OBJECT =
  /^(?:module (?!root)([\w.-]+): )?(resource|output|module|variable|local|provider(?: config)?) ['"]?([\w.-]+)['"]?(?: [\w ]+)?: /;
const COUNTER = /\d+ errors?(?:\(s\))? occurred:\s*$/;
const LIST_ITEM = /(?<=^\s*\* ).+/gm;
const AFTER_APPLY = /^Terraform does not automatically rollback[\s\S]*/m;
const PROSE = /^(There are some problems with the configuration|The Terraform configuration must be valid)/;

/** Reads the errors of 0.11. Only syntax errors have a position; the others name an object. */
export function readLegacyErrors(stderr: string): RawDiagnostic[] {
  const syntax = SYNTAX.exec(stderr);
  if (syntax) {
    const [whole, file = null, line, message = ''] = syntax;
    const listed = COUNTER.test(message) ? stderr.slice(syntax.index + whole.length).match(LIST_ITEM) : null;
    return (listed ?? [message]).map((text) => ({
      ...toDiagnostic('error', text),
      file,
      line: line ? Number(line) : null,
    }));
  }
  const items = stderr
    .replace(AFTER_APPLY, '')
    .split(/^(?:Error: |\s*\* (?=\S+.*: ))/m)
    .map((item) => item.trim());
  return items
    .filter((item) => item !== '' && !COUNTER.test(item) && !PROSE.test(item))
    .map((item) => toDiagnostic('error', item));
}

export function readLegacyWarnings(stdout: string): RawDiagnostic[] {
  return [...stdout.matchAll(/^Warning: (.*)/gm)].map((match) => toDiagnostic('warning', match[1] ?? ''));
}

function toDiagnostic(severity: RawDiagnostic['severity'], text: string): RawDiagnostic {
  // Each layer of the graph walk puts the address in front once more.
  const [first = '', ...rest] = text.replace(/^(\S+: )\1+/, '$1').split('\n\n');
  const summary = first.replace(/\s+/g, ' ').replace(/ in:$/, '');
  return { severity, summary, detail: rest.join('\n\n').trim(), file: null, line: null, address: addressIn(summary) };
}

function addressIn(summary: string): string | null {
  const [, modules, kind, name] = QUOTED_OBJECT.exec(summary) ?? [];
  if (kind === undefined) return ADDRESS.exec(summary)?.[1] ?? null;
  const path = modules?.split('.').map((module) => `module.${module}.`) ?? [];
  const prefix = { resource: '', variable: 'var.', 'provider config': 'provider.' }[kind] ?? `${kind}.`;
  return `${path.join('')}${prefix}${name}`;
}
