import type { Diagnostic } from '../model/diagnostic.js';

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

/** The summaries under which Terraform prints a module's own `error_message`. */
const RULE_SUMMARY =
  /^(?:Invalid value for variable|[\w ]+ (?:pre|post)condition failed|(?:Check block|Test) assertion failed)$/;

/** Whether a validation, condition or assertion of the module raised it. Its detail is then the module's own text. */
export function isFromRule({ summary }: Pick<Diagnostic, 'summary'>): boolean {
  return RULE_SUMMARY.test(summary);
}

export function isDeprecation({ severity, summary }: Pick<Diagnostic, 'severity' | 'summary'>): boolean {
  return severity === 'warning' && /deprecat/i.test(summary);
}

/** A diagnostic's parts as a release printed them, as text or as JSON. */
export interface DiagnosticParts extends Pick<Diagnostic, 'severity' | 'summary' | 'detail'> {
  readonly address?: string | undefined;
  readonly file?: string | undefined;
  readonly line?: number | undefined;
}

/** `init` prints this before the errors themselves. */
const PREAMBLE = /^(Terraform|OpenTofu) encountered problems during initiali[sz]ation/;
/** When a module does not load, 0.12 and 0.13 put the position in the detail. */
const POSITION_IN_DETAIL = /^On (.+?) line (\d+): /;
/** Terraform's complaints about a provider's plan or apply have no position. */
const ADDRESS_IN_DETAIL =
  /^(?:When (?:expanding the plan for|applying changes to)|Provider "[^"]+" planned an invalid value for) (.+?)(?: to include|, provider|: )/;

/** Gives the same diagnostic for a release's text and for its JSON. Gives none for the preamble of `init`. */
export function toDiagnostic(parts: DiagnosticParts): RawDiagnostic[] {
  const { severity, address, file, line } = parts;
  // Some errors are all summary, over several paragraphs.
  const [summary = '', ...more] = parts.summary.trim().split('\n\n');
  if (PREAMBLE.test(summary)) return [];
  const whole = [...more, parts.detail].join('\n\n').trim();
  // Text does not show where a warning ends, so only its first paragraph is kept.
  const detail = unwrap(severity === 'warning' ? (whole.split('\n\n')[0] ?? '').trim() : whole);
  const inDetail = file ? null : POSITION_IN_DETAIL.exec(detail);
  return [
    {
      severity,
      summary: summary.replace(/\s+/g, ' ').trim(),
      detail: detail.slice(inDetail?.[0].length),
      file: file || (inDetail?.[1] ?? null),
      line: file ? (line ?? null) : inDetail && Number(inDetail[2]),
      address: address || (isFromRule({ summary }) ? null : (ADDRESS_IN_DETAIL.exec(detail)?.[1] ?? null)),
    },
  ];
}

/**
 * Terraform wraps text at a width that differs between releases. It drops the spaces where it wraps, so two spaces
 * after a sentence always become one. A Go stack is left to the log.
 */
function unwrap(text: string): string {
  return text
    .replace(/\s*goroutine \d+ \[running\]:[\s\S]*/, '')
    .replace(/(?<=\S) *\n(?=\S)|(?<=[.!?]) {2,}(?=\S)/g, ' ')
    .replace(/\n{3,}/g, '\n\n');
}
