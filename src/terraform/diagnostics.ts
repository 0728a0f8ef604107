import { sha256 } from '../support/hash.js';

export interface Diagnostic {
  readonly severity: 'error' | 'warning';
  readonly summary: string;
  readonly detail: string;
  /** Relative to the folder of matrix.yml. A file of a remote module reads `SOURCE//PATH`. */
  readonly file: string | null;
  readonly line: number | null;
  /** The block that it is about, by its address within its module: `aws_vpc.this`, `var.name`, `output.id`. */
  readonly block?: string | undefined;
  /** The argument or nested block that it is about: `cidr_block`, `versioning.enabled`. */
  readonly argument?: string | undefined;
  /** How many more warnings with this summary Terraform counted, but did not print. */
  readonly similar?: number | undefined;
  /** A warning that comes from a file or a value of ours. */
  readonly incidental?: true | undefined;
  /** The `run` block of a test that it came in. */
  readonly test?: { readonly file: string; readonly run: string } | undefined;
}

/** A diagnostic as Terraform printed it: `file` is relative to its working directory, or absolute. */
export interface RawDiagnostic extends Diagnostic {
  /** The object that it is about, such as `module.vm.aws_instance.a`, where the text names one. */
  readonly address: string | null;
}

/** The summary with what it is about, where it does not say so itself: `Unsupported argument ("acl" in aws_vpc.a)`. */
export function headlineOf({ summary, block, argument }: Pick<Diagnostic, 'summary' | 'block' | 'argument'>): string {
  const words = summary.split(/[^\w.-]+/);
  const about = [
    argument && !summary.includes(`"${argument}"`) && `"${argument}"`,
    block && !words.some((word) => `.${word}`.endsWith(`.${block}`)) && block,
  ].filter(Boolean);
  return about.length === 0 ? summary : `${summary} (${about.join(' in ')})`;
}

const HEADING = /^(Error|Warning): /m;
const BOILERPLATE = /^(Terraform|OpenTofu) encountered problems during initiali[sz]ation/;
const POSITION = /^ {2}on (.+?) line (\d+)(?:, in .*)?:$/m;
/** When a module does not load, 0.12 and 0.13 put the position in the prose. */
const POSITION_IN_PROSE = /^On (.+?) line (\d+): /;
/** Its complaints about a provider's answer at apply have no position. */
const ADDRESS_IN_PROSE = /^When (?:expanding the plan for|applying changes to) (.+?)(?: to include|, provider)/;
const SNIPPET = /^ {2}(?:on .* line \d+.*:|with .*,|\(source code not available\))$|^ *\d+:(?: |$)|^ {4}[|│├]/;
const SIMILAR = /^\(and (one|\d+) more similar warnings? elsewhere\)$/m;
/** A warning runs on into the command's ordinary output, at times with no empty line between. */
const AFTER_WARNING =
  /\n\n|^(?:Success! |(?:Terraform|OpenTofu) has been successfully |\S+: (?:Reading|Refreshing state|Opening)\.\.\.|\(and \w+ more similar )/m;

/** Reads the `-no-color` text of 0.12 and later. */
export function readDiagnostics(output: string): RawDiagnostic[] {
  const parts = output.split(HEADING).slice(1);
  const diagnostics: RawDiagnostic[] = [];
  for (let index = 0; index < parts.length; index += 2) {
    const severity = parts[index] === 'Error' ? 'error' : 'warning';
    const [head = '', ...rest] = (parts[index + 1] ?? '').split('\n\n');
    if (BOILERPLATE.test(head)) continue;
    const body = rest.join('\n\n');
    const prose = body
      .split('\n')
      .filter((line) => !SNIPPET.test(line))
      .join('\n')
      .trim();
    const detail = unwrap(severity === 'warning' ? (prose.split(AFTER_WARNING)[0] ?? '').trim() : prose);
    const similar = SIMILAR.exec(body)?.[1];
    const position = POSITION.exec(body) ?? POSITION_IN_PROSE.exec(detail);
    diagnostics.push({
      severity,
      summary: head.replace(/\s+/g, ' ').trim(),
      detail: detail.replace(POSITION_IN_PROSE, ''),
      file: position?.[1] ?? null,
      line: position ? Number(position[2]) : null,
      address: /^ {2}with (.*),$/m.exec(body)?.[1] ?? ADDRESS_IN_PROSE.exec(detail)?.[1] ?? null,
      ...(similar && { similar: Number(similar) || 1 }),
    });
  }
  return diagnostics;
}

/** Terraform hard-wraps prose, at a width that differs between releases. A Go stack is left to the log. */
function unwrap(text: string): string {
  return text
    .replace(/\s*goroutine \d+ \[running\]:[\s\S]*/, '')
    .replace(/(?<=\S) ?\n(?=\S)/g, ' ')
    .replace(/\n{3,}/g, '\n\n');
}

/** The same for an error in the same place with the same words. */
export function nameError({ file, line, summary, detail }: Diagnostic): string {
  return sha256(JSON.stringify([file, line, summary, detail])).slice(0, 12);
}
