import { applyEdits, type Edit, originalLine, removeAttribute } from '../hcl/edit.js';
import { attributeOf, blocksOf } from '../hcl/query.js';
import { quoteHcl } from '../hcl/strings.js';
import type { Attribute, Block, HclFile } from '../hcl/syntax.js';
import { ACCOUNT } from '../providers/mock/values/aws.js';

/** Holds JSON, by dependency: the outputs that lie `under` its `mock_outputs`, and those that lie `over` them. */
export const OUTPUTS_VARIABLE = 'TFMATRIX_DEPENDENCY_OUTPUTS';

/** The functions that ask AWS who we are, each with an answer in the mocked aws provider's account. */
export const MOCKED_FUNCTIONS: Readonly<Record<string, string>> = {
  get_aws_account_id: ACCOUNT,
  get_aws_caller_identity_arn: `arn:aws:iam::${ACCOUNT}:user/tfmatrix`,
};

const ANSWERS = { ...MOCKED_FUNCTIONS, get_terraform_command: 'plan' };
const ANSWERED_CALL = new RegExp(String.raw`\b(${Object.keys(ANSWERS).join('|')})\(\s*\)`, 'g');

/**
 * A Terragrunt file that renders with no cloud. To read a dependency's outputs, Terragrunt would download that unit,
 * run its hooks and read its state.
 */
export function rewriteForRendering(file: HclFile): string {
  return applyEdits(file.text, findEdits(file)).replace(ANSWERED_CALL, (_, name: keyof typeof ANSWERS) =>
    JSON.stringify(ANSWERS[name]),
  );
}

/** The line of the user's file for one of its rewritten text. */
export function lineBeforeRewrite(file: HclFile, line: number): number {
  return originalLine(file.text, findEdits(file), line);
}

function findEdits(file: HclFile): Edit[] {
  const role = attributeOf(file, 'iam_role');
  return [
    ...blocksOf(file, 'dependency').flatMap((block) => mockDependency(file, block)),
    ...(role ? [removeAttribute(file, role)] : []),
  ];
}

function mockDependency(file: HclFile, block: Block): Edit[] {
  const ours = (layer: string): string =>
    `try(jsondecode(get_env("${OUTPUTS_VARIABLE}"))[${quoteHcl(block.labels[0] ?? '')}].${layer}, {})`;
  const written = ({ value }: Attribute): string => file.text.slice(value.start, value.end);
  const edits: Edit[] = [];
  const added: string[] = [];
  const set = (name: string, write: (old: string | undefined) => string | undefined): void => {
    const attribute = attributeOf(block, name);
    const text = write(attribute && written(attribute));
    if (text === undefined) return;
    if (attribute) edits.push({ start: attribute.value.start, end: attribute.value.end, text });
    else added.push(`${name} = ${text}`);
  };
  set('skip_outputs', () => 'true');
  set('mock_outputs', (old = '{}') => `merge(${ours('under')}, ${old}, ${ours('over')})`);
  set('mock_outputs_allowed_terraform_commands', (old) => old && `concat(${old}, ["render"])`);
  // A block on one line has to become one of several.
  const first = { start: block.bodyStart, end: block.bodyStart, text: '\n' };
  const isOneLine = block.line === block.endLine;
  const last = {
    start: block.end - 1,
    end: block.end - 1,
    text: `${isOneLine ? '\n' : ''}${added.map((line) => `${line}\n`).join('')}`,
  };
  return [...(isOneLine ? [first] : []), ...edits, last];
}
