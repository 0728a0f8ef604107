import { basename, dirname, join } from 'node:path';
import type { Secrets } from '../../execution/secrets.js';
import { applyEdits, type Edit, replaceWithString } from '../../hcl/edit.js';
import { allAttributes, attributeOf, blocksOf, leavesOf } from '../../hcl/query.js';
import { scanHcl } from '../../hcl/scan.js';
import { repositoryOf } from '../../module/files/project.js';
import { groupBy } from '../../support/collections.js';
import type { Environment } from '../../support/environment.js';
import { messageOf, UsageError } from '../../support/errors.js';
import { runProcess } from '../../support/process.js';

export const MASKED = 'masked';

const KEY_NAME =
  /\.(pem|key|p12|pfx|jks|keystore|ppk|gpg|kubeconfig|tfplan)$|^(id_(rsa|dsa|ecdsa|ed25519)(?!.*\.pub$).*|\.env(\..*)?|\.envrc|\.netrc|\.npmrc|\.?terraform\.?rc|credentials(\..*)?|kubeconfig)$/i;
const KEY_TEXT = /-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----/;
const KEY_BLOCK = /-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----[\s\S]*?-----END [A-Z ]*-----/g;
const HCL_NAME = /\.(tf|tofu|tfvars)(\.json)?$/;

/** Why a file must not be handed to strangers, if its name or content says so. */
export function findSecrecy(path: string, bytes: Buffer): string | undefined {
  const text = bytes.toString('latin1');
  if (/\.tfvars(\.json)?$/.test(path) && scanHcl(path, bytes.toString()).error)
    return 'it does not parse, so it cannot be masked';
  if (HCL_NAME.test(path)) return undefined;
  // From 0.12 it is a zip file with a member of that name.
  if (text.startsWith('tfplan\x02') || (text.startsWith('PK') && /tfplan.*tfstate/s.test(text))) return 'a saved plan';
  if (KEY_NAME.test(basename(path)) || KEY_TEXT.test(text)) return 'a key file';
  return /"terraform_version"/.test(text) && /"lineage"/.test(text) ? 'state' : undefined;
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

/** A file with the values of sensitive variables masked. Terraform files stay valid and keep their line numbers. */
export function maskFile(path: string, bytes: Buffer, { values, variables, mask }: Secrets): Buffer {
  const text = bytes.toString();
  if (!Buffer.from(text).equals(bytes)) return bytes;
  if (!HCL_NAME.test(path)) return Buffer.from(mask(text));
  const file = scanHcl(path, text);
  const isSensitive = (name: string | undefined): boolean => variables.includes(name ?? '');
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
        return leaf.kind === 'template' && secret.includes(attribute) && /\.tfvars/.test(path)
          ? [replaceWithString(file, leaf, MASKED)]
          : [];
      if (typeof leaf.value === 'number')
        return secret.includes(attribute) ? [{ start: leaf.start, end: leaf.end, text: '1' }] : [];
      if (typeof leaf.value !== 'string') return [];
      return secret.includes(attribute) || values.includes(leaf.value) ? [replaceWithString(file, leaf, MASKED)] : [];
    }),
  );
  return Buffer.from(applyEdits(text, edits).replace(KEY_BLOCK, (block) => MASKED + block.replace(/[^\n]/g, '')));
}
