import { isUtf8 } from 'node:buffer';
import { basename, dirname, join } from 'node:path';
import type { Secrets } from '../../execution/secrets.js';
import { applyEdits, type Edit, replaceWithString } from '../../hcl/edit.js';
import { allAttributes, attributeOf, blocksOf, leavesOf } from '../../hcl/query.js';
import { scanHcl } from '../../hcl/scan.js';
import type { Attribute, Expression } from '../../hcl/syntax.js';
import { tokenize } from '../../hcl/tokens.js';
import { groupBy } from '../../support/collections.js';
import type { Environment } from '../../support/environment.js';
import { messageOf, UsageError } from '../../support/errors.js';
import { runProcess } from '../../support/process.js';
import { repositoryOf } from '../../support/repository.js';

export const MASKED = 'masked';

const KEY_NAME =
  /\.(pem|key|p12|pfx|jks|keystore|ppk|gpg|kubeconfig|tfplan)$|^(id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$).*|\.env(\..*)?|\.envrc|\.netrc|\.npmrc|\.?terraform\.?rc|credentials(\..*)?|kubeconfig)$/i;
const KEY_TEXT = /-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----/;
const KEY_BLOCK = /-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----[\s\S]*?-----END [A-Z ]*-----/g;
const HCL_NAME = /\.(tf|tofu|tfvars)(\.json)?$/;
/** A secret that cannot be a name or a number of the code, so it can be replaced inside a longer string or a comment. */
const DISTINCT_SECRET = /^(?![a-z\d_.-]*$)(?![A-Za-z_]*$)[^\s"\\{}[\]]{8,}$/;
const VAR_FILE_NAME = /\.tfvars(\.json)?$/;

/** Why a file must not be handed to strangers, if its name or content says so. */
export function findSecrecy(path: string, bytes: Buffer): string | undefined {
  const text = bytes.toString('latin1');
  if (HCL_NAME.test(path)) return undefined;
  // From 0.12 it is a zip file with a member of that name.
  if (text.startsWith('tfplan\x02') || (text.startsWith('PK') && /tfplan.*tfstate/s.test(text))) return 'a saved plan';
  if (KEY_NAME.test(basename(path)) || KEY_TEXT.test(text)) return 'a key file';
  return /"terraform_version"/.test(text) && /"lineage"/.test(text) ? 'state' : undefined;
}

/**
 * Whether it is a variable file in which we cannot tell the values apart. Only a literal can be masked, and our scanner
 * accepts more than Terraform does, such as `password = hunter2` or a string that is never closed.
 */
export async function isUnparsedVarFile(path: string, bytes: Buffer): Promise<boolean> {
  if (!VAR_FILE_NAME.test(path)) return false;
  const { text, json, error, attributes, blocks } = scanHcl(path, bytes.toString());
  // Where nothing is evaluated, in JSON and on 0.11, a template is plain text.
  const isLiteral = ({ value }: Attribute): boolean =>
    leavesOf(value).every(({ kind }) => kind === 'literal' || kind === 'template') && !hasCall(value);
  if (!isUtf8(bytes) || error || blocks.length > 0 || !attributes.every(isLiteral)) return true;
  try {
    if (json) JSON.parse(text);
    else await (await import('@cdktf/hcl2json')).parse(path, text);
    return false;
  } catch {
    return true;
  }
}

function hasCall(value: Expression): boolean {
  if (value.kind === 'object') return value.items.some((item) => hasCall(item.value));
  return value.kind === 'tuple' ? value.items.some(hasCall) : value.kind === 'call';
}

/** Those of the paths that git ignores, each by the rules of its own repository. */
export async function findIgnored(paths: readonly string[], env: Environment): Promise<Set<string>> {
  const ignored: string[] = [];
  for (const root of groupBy(paths, (path) => repositoryOf(dirname(path))).keys()) {
    if (root === undefined) continue;
    const command = {
      file: 'git',
      args: ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'],
      cwd: root,
      env,
    };
    const result = await runProcess(command, { timeoutMs: 60_000, maxBytes: 2 ** 30 }).catch((error: unknown) => ({
      exitCode: null,
      stdout: '',
      stderr: messageOf(error),
    }));
    if (result.exitCode !== 0)
      throw new UsageError(`no bundle was made, as git cannot say which files are ignored: ${result.stderr.trim()}`);
    ignored.push(
      ...result.stdout
        .split('\0')
        .filter(Boolean)
        .map((path) => join(root, path)),
    );
  }
  return new Set(
    paths.filter((path) => ignored.some((entry) => (entry.endsWith('/') ? path.startsWith(entry) : path === entry))),
  );
}

/**
 * A file with the values of sensitive variables masked. Terraform files stay valid and keep their line numbers. A
 * variable file also loses its comments, and the values of variables that are not `declared`, whose names may be misspelt.
 */
export function maskFile(
  path: string,
  bytes: Buffer,
  { values, variables, mask }: Secrets,
  declared: ReadonlySet<string>,
): Buffer {
  const encoding = isUtf8(bytes) ? 'utf8' : 'latin1';
  const whole = bytes.toString(encoding);
  if (!HCL_NAME.test(path)) return encoding === 'utf8' ? Buffer.from(mask(whole)) : bytes;
  const isVarFile = VAR_FILE_NAME.test(path);
  const text = isVarFile ? tokenize(whole, path.endsWith('.json')).code : whole;
  const file = scanHcl(path, text);
  const isSensitive = (name: string | undefined): boolean =>
    variables.includes(name ?? '') || (isVarFile && !declared.has(name ?? ''));
  const distinct = values.filter((value) => DISTINCT_SECRET.test(value));
  const maskInside = (code: string): string => distinct.reduce((some, value) => some.replaceAll(value, MASKED), code);
  const secret = [
    ...[file, ...blocksOf(file, 'module')].flatMap(({ attributes }) =>
      attributes.filter(({ name }) => isSensitive(name)),
    ),
    ...blocksOf(file, 'variable').flatMap(
      (block) => (isSensitive(block.labels[0]) && attributeOf(block, 'default')) || [],
    ),
  ];
  const edits = allAttributes(file).flatMap((attribute) =>
    leavesOf(attribute.value).flatMap((leaf): Edit[] => {
      if (leaf.kind !== 'literal')
        return leaf.kind === 'template' && secret.includes(attribute) && isVarFile
          ? [replaceWithString(file, leaf, MASKED)]
          : [];
      if (typeof leaf.value === 'number')
        return secret.includes(attribute) ? [{ start: leaf.start, end: leaf.end, text: '1' }] : [];
      if (typeof leaf.value !== 'string') return [];
      return secret.includes(attribute) || values.includes(leaf.value) ? [replaceWithString(file, leaf, MASKED)] : [];
    }),
  );
  const edited = applyEdits(text, edits).replace(KEY_BLOCK, (block) => MASKED + block.replace(/[^\n]/g, ''));
  return Buffer.from(maskInside(edited), encoding);
}
