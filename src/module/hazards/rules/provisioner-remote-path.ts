import { attributeOf, stringOf } from '../../../hcl/query.js';
import { quote } from '../../../support/words.js';
import { type HazardRule, remoteProvisioners, TERRAFORM_TREE } from '../rule.js';
import { stringsOf } from '../strings-of.js';

/** A leading `~`, a variable or a command: what a shell would replace. */
const EXPANDED = /^~|\$[A-Za-z_{(]/;

export const provisionerRemotePath: HazardRule = {
  id: 'provisioner-remote-path',
  affects: '>= 1.1.0',
  source: `${TERRAFORM_TREE}/v1.1.9/website/docs/language/upgrade-guides/1-1.mdx`,
  async find(file, folder) {
    const paths = remoteProvisioners(file)
      // The change is to scp, which WinRM does not use.
      .filter(({ connections }) => connections.flatMap((block) => stringOf(block, 'type') ?? [])[0] !== 'winrm')
      .flatMap(({ provisioner, connections }) =>
        provisioner.labels[0] === 'file'
          ? (attributeOf(provisioner, 'destination') ?? [])
          : connections.flatMap((block) => attributeOf(block, 'script_path') ?? []).slice(0, 1),
      );
    return [...new Set(paths)].flatMap(({ name, value, line }) => {
      const path = stringsOf(value, folder).find((candidate) => EXPANDED.test(candidate));
      if (path === undefined) return [];
      const message = `From 1.1, no shell expands the ${name} ${quote(path)}, so ${describeEffect(name, path)}. A relative path starts in the home folder.`;
      return [{ line, message }];
    });
  },
};

/**
 * Terraform gives scp all but the last part of a file's path, and scp takes a target that is not a folder for a file's
 * name.
 */
function describeEffect(argument: string, path: string): string {
  const parts = path.split('/');
  const index = parts.findIndex((part) => EXPANDED.test(part));
  if (argument === 'script_path' || index < parts.length - 2) return 'apply fails';
  return `a file is saved under the literal name ${quote(parts[index] ?? path)}, and a folder may be refused`;
}
