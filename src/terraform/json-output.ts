import { compareText, groupBy, uniqueBy } from '../support/collections.js';
import { isJsonObject } from '../support/json.js';
import { isDeprecation, type RawDiagnostic, toDiagnostic } from './diagnostics.js';

interface JsonDiagnostic extends Pick<RawDiagnostic, 'severity' | 'summary'> {
  readonly detail?: string;
  readonly address?: string;
  readonly range?: { readonly filename: string; readonly start: { readonly line: number; readonly byte?: number } };
  /** From 0.15. */
  readonly snippet?: {
    readonly context?: string | null;
    readonly code: string;
    readonly start_line: number;
    readonly values?: readonly { readonly traversal: string; readonly statement: string }[] | null;
  };
}

/** A resource instance in a plan or a state. */
export interface JsonResource {
  readonly address: string;
  readonly mode: string;
  readonly change?: { readonly actions?: readonly string[] };
}

export interface JsonModule {
  readonly resources?: readonly JsonResource[];
  readonly child_modules?: readonly JsonModule[];
}

/** One line of a command's `-json` output. */
export interface JsonMessage {
  readonly type?: string;
  readonly '@level'?: string;
  readonly '@message'?: string;
  readonly '@testfile'?: string;
  readonly '@testrun'?: string;
  readonly diagnostic?: JsonDiagnostic;
  readonly test_abstract?: Readonly<Record<string, readonly string[] | null>>;
  readonly test_run?: { readonly path: string; readonly run: string; readonly status?: string };
  /** These two come with `test -verbose`. OpenTofu puts a state's `root_module` under `values`. */
  readonly test_plan?: { readonly resource_changes?: readonly JsonResource[] };
  readonly test_state?: { readonly root_module?: JsonModule; readonly values?: { readonly root_module?: JsonModule } };
}

export interface JsonOutput {
  readonly messages: readonly JsonMessage[];
  /** Warnings are grouped as in Terraform's text: the first of each summary has a count of the others. */
  readonly diagnostics: readonly RawDiagnostic[];
  /** The errors, laid out as Terraform prints them without `-json`. */
  readonly errorText: string;
  /** The line that sums up the command, such as "Plan: 1 to add, …". */
  readonly summary: string | undefined;
  /** What was not JSON. */
  readonly plainText: string;
  /** The errors that OpenTofu's `init` prints as a message, and not as a diagnostic. */
  readonly plainErrors: string;
}

/** `validate` prints one indented document. Every other command prints a message on each line. */
const DOCUMENT = /^\{\n[\s\S]*?^\}$/m;
/** Terraform prints each of these, however many there are. */
const NEVER_GROUPED = /^Check block assertion/;
/** OpenTofu groups these by the variable or output that is deprecated, which the detail names. */
const GROUPED_BY_DETAIL = /^(Value derived from a deprecated source|Variable marked as deprecated)/;

/** Reads the standard output of any command that ran with `-json`. */
export function readJsonOutput(stdout: string): JsonOutput {
  const document = parseObject<{ valid?: boolean; diagnostics?: JsonDiagnostic[] }>(DOCUMENT.exec(stdout)?.[0] ?? '');
  const messages: JsonMessage[] = (document?.diagnostics ?? []).map((diagnostic) => ({ diagnostic }));
  const plainLines: string[] = [];
  for (const line of (document ? stdout.replace(DOCUMENT, '') : stdout).split('\n')) {
    const message = readJsonMessage(line);
    if (message) messages.push(message);
    // A message that was cut off may hold an output's value.
    else if (!/^\{|\}$/.test(line)) plainLines.push(line);
  }
  const errors = messages.filter(({ diagnostic }) => diagnostic?.severity === 'error');
  const warnings = messages.filter(({ diagnostic }) => diagnostic?.severity === 'warning');
  return {
    messages,
    diagnostics: [...errors.flatMap(diagnosticOf), ...groupWarnings(warnings)],
    errorText: errors.flatMap(({ diagnostic }) => (diagnostic ? formatError(diagnostic) : [])).join('\n'),
    summary: document?.valid ? 'Success! The configuration is valid.' : summaryOf(messages),
    plainText: plainLines.join('\n'),
    plainErrors: messages
      .filter((message) => message['@level'] === 'error' && message.type !== 'diagnostic' && !('hook' in message))
      .map((message) => `${message['@message']}\n`)
      .join(''),
  };
}

/** Undefined for a line that is not JSON. */
export function readJsonMessage(line: string): JsonMessage | undefined {
  return parseObject<JsonMessage>(line);
}

function parseObject<Shape>(text: string): Shape | undefined {
  if (!text.startsWith('{')) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return isJsonObject(value) ? (value as Shape) : undefined;
  } catch {
    return undefined;
  }
}

function summaryOf(messages: readonly JsonMessage[]): string | undefined {
  return messages
    .flatMap(({ type, '@message': text = '' }) =>
      type === 'change_summary' ? text : (/^\w+ has been successfully initialized!/.exec(text.trim()) ?? []),
    )
    .at(-1);
}

function diagnosticOf({ diagnostic, '@testfile': file, '@testrun': run }: JsonMessage): RawDiagnostic[] {
  if (!diagnostic) return [];
  const { severity, summary, detail = '', address, range } = diagnostic;
  const found = toDiagnostic({ severity, summary, detail, address, file: range?.filename, line: range?.start.line });
  return found.map((some) => ({ ...some, ...(file && run && { test: { file, run } }) }));
}

/**
 * JSON lists every warning. Text, and so every older release, shows the first of each summary and counts the rest.
 * A deprecation with other advice than the first is kept as well, as it may be the fix for a later version's error.
 */
function groupWarnings(warnings: readonly JsonMessage[]): RawDiagnostic[] {
  const groups = groupBy(warnings.toSorted(comparePositions), (message) => {
    const { range, summary = '', detail } = message.diagnostic ?? {};
    if (!range || NEVER_GROUPED.test(summary)) return message;
    return GROUPED_BY_DETAIL.test(summary) ? `${summary}\n${detail}` : summary;
  });
  return [...groups.values()].flatMap((group) => {
    const kept =
      group[0]?.diagnostic && isDeprecation(group[0].diagnostic) ? uniqueBy(group, adviceKey) : group.slice(0, 1);
    const similar = group.length - 1;
    return kept
      .flatMap(diagnosticOf)
      .map((warning, index) => ({ ...warning, ...(index === 0 && similar > 0 && { similar }) }));
  });
}

/** Equal for warnings with the same text about the same argument of the same type of block. */
function adviceKey({ diagnostic }: JsonMessage): string {
  const { context, code } = diagnostic?.snippet ?? {};
  return JSON.stringify([diagnostic?.detail, context?.split(' ', 2), code?.trim().split(/[\s=]/, 1)]);
}

/** Terraform's order: files with shorter paths first, then by name, then by place in the file. */
function comparePositions(a: JsonMessage, b: JsonMessage): number {
  const fileOf = ({ diagnostic }: JsonMessage): string => diagnostic?.range?.filename ?? '';
  const byteOf = ({ diagnostic }: JsonMessage): number => diagnostic?.range?.start.byte ?? 0;
  const depthOf = (message: JsonMessage): number => fileOf(message).split('/').length;
  return depthOf(a) - depthOf(b) || compareText(fileOf(a), fileOf(b)) || byteOf(a) - byteOf(b);
}

/** Keep Terraform's layout: the masking of secrets finds the quoted lines of a variable file by it. */
function formatError({ summary, detail, address, range, snippet }: JsonDiagnostic): string {
  const { context, code, start_line: firstLine = 1, values } = snippet ?? {};
  const position = [
    ...(address ? [`  with ${address},`] : []),
    ...(range ? [`  on ${range.filename} line ${range.start.line}${context ? `, in ${context}` : ''}:`] : []),
    ...(code?.split('\n') ?? []).map((text, index) => `${String(firstLine + index).padStart(4)}: ${text}`),
    ...(values?.length ? ['    ├────────────────'] : []),
    ...(values ?? []).map(({ traversal, statement }) => `    │ ${traversal} ${statement}`),
  ];
  return `${[`Error: ${summary}`, position.join('\n'), detail].filter(Boolean).join('\n\n')}\n`;
}
