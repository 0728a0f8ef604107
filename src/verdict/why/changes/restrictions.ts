import { provisionerRemotePath } from '../../../module/hazards/rules/provisioner-remote-path.js';
import { FIRST_WITH_HCL2 } from '../../../terraform/capabilities.js';
import { type Change, EVERY_RELEASE, unsupported } from '../change.js';
import { changelog, upgradeGuide } from './sources.js';

const HCL2 = [`>= ${FIRST_WITH_HCL2.version}`];
const SENSITIVE_OUTPUT = { error: /^Output refers to sensitive values/ };
const MARK_OUTPUT = 'Add sensitive = true to the output';

/** What a release removed or began to refuse, so that an older module fails on it. Oldest first. */
export const RESTRICTIONS: readonly Change[] = [
  {
    id: 'map-as-block',
    terraform: HCL2,
    signs: [
      { error: /^Unsupported block type: .*Did you mean to define argument/ },
      { error: /^Invalid argument name: Argument names must not be quoted/ },
    ],
    what: 'a map cannot be written as a block',
    fix: "Put = between the map's name and its {",
    source: upgradeGuide('0-12', 'attributes-vs-blocks'),
  },
  {
    id: 'block-as-map',
    terraform: HCL2,
    signs: [
      { error: /^Unsupported argument: .*Did you mean to define a block/ },
      unsupported('lifecycle', / lifecycle$/),
    ],
    what: 'a block cannot be written as an argument',
    fix: "Remove the = between the block's name and its {",
    source: upgradeGuide('0-12', 'attributes-vs-blocks'),
  },
  {
    id: 'list-in-brackets',
    terraform: HCL2,
    signs: [{ error: /^Incorrect attribute value type: .*element 0: string required/ }],
    what: 'brackets around a list make a list of lists',
    fix: 'Remove the brackets, or use flatten()',
    source: upgradeGuide('0-12', 'referring-to-list-variables'),
  },
  {
    id: 'reserved-variable-name',
    terraform: HCL2,
    signs: [{ error: /^Invalid variable name: .* is reserved/ }],
    what: "a variable cannot have the name of a module block's own argument",
    fix: 'Rename the variable',
    source: upgradeGuide('0-12', 'reserved-variable-names'),
  },
  {
    id: 'name-with-leading-digit',
    terraform: HCL2,
    signs: [{ error: /^Invalid [\w ]+ name: A name must start with a letter/, place: /\.\d[^.]* / }],
    what: 'a name cannot start with a digit',
    fix: 'Rename it, and run terraform state mv on 0.11 to match',
    source: upgradeGuide('0-12', 'pre-upgrade-checklist'),
  },
  {
    id: 'bool-as-count',
    terraform: HCL2,
    signs: [{ error: /^Incorrect value type: .*number required(?:\.|, but have bool)/, place: / count$/ }],
    what: 'true and false do not count as 1 and 0',
    fix: 'Write CONDITION ? 1 : 0',
    source: upgradeGuide('0-12', 'working-with-count-on-resources'),
  },
  {
    id: 'destroy-provisioner-references',
    terraform: ['>= 0.13.0'],
    signs: [{ error: /^Invalid reference from destroy provisioner/ }],
    what: 'a destroy-time provisioner can refer only to self, count.index and each.key',
    fix: "Keep the value in a null_resource's triggers, and read self.triggers",
    source: upgradeGuide('0-13', 'destroy-time-provisioners-may-not-refer-to-other-resources'),
  },
  {
    id: 'list-and-map-functions',
    terraform: ['>= 0.15.0'],
    signs: [{ error: /the "(?:list|map)" function was deprecated/ }],
    what: 'the list() and map() functions are gone',
    fix: 'Write tolist([…]) or tomap({…}) (Terraform 0.12 or later)',
    source: upgradeGuide('0-15', 'legacy-configuration-language-features'),
  },
  {
    id: 'quoted-type',
    terraform: ['>= 0.15.0'],
    signs: [{ error: /^Invalid quoted type constraints/ }],
    what: "a variable's type cannot be in quotes",
    fix: 'Write string, list(string) or map(string) without quotes (Terraform 0.12 or later)',
    source: upgradeGuide('0-15', 'legacy-configuration-language-features'),
  },
  {
    id: 'ignore-changes-wildcard',
    terraform: ['>= 0.15.0'],
    signs: [{ error: /^Invalid ignore_changes wildcard/ }],
    what: 'ignore_changes refuses ["*"]',
    fix: 'Write ignore_changes = all (Terraform 0.12 or later)',
    source: upgradeGuide('0-15', 'legacy-configuration-language-features'),
  },
  {
    id: 'vendor-provisioners',
    terraform: ['>= 0.15.0'],
    signs: [{ error: /^The "[\w-]+" provisioner has been removed/ }],
    what: 'the chef, habitat, puppet and salt-masterless provisioners are gone',
    fix: 'Run the tool with a remote-exec provisioner',
    source: changelog('0.15.5'),
  },
  {
    id: 'sensitive-output',
    terraform: ['>= 0.15.0'],
    signs: [SENSITIVE_OUTPUT],
    what: 'an output of a secret, such as a password, must be marked sensitive',
    fix: MARK_OUTPUT,
    source: upgradeGuide('0-15', 'sensitive-output-values'),
  },
  {
    id: provisionerRemotePath.id,
    terraform: [provisionerRemotePath.affects],
    signs: [{ error: /\bscp: (?:~|\S*\$)/ }],
    what: 'uploads do not expand ~ or $HOME',
    fix: 'Use a relative path, which starts in the home folder',
    source: provisionerRemotePath.source,
  },
  {
    id: 'ipv6-netmask',
    terraform: ['>= 1.2.0'],
    signs: [{ error: /IPv6 addresses cannot have a netmask/ }],
    what: 'cidrnetmask() refuses an IPv6 range',
    fix: 'Use the prefix length: split("/", RANGE)[1]',
    source: changelog('1.2.9'),
  },
  {
    id: 'optional-attributes-experiment',
    terraform: ['>= 1.3.0'],
    signs: [
      { error: /^Experiment has concluded: Experiment "module_variable_optional_attrs"/ },
      { error: /^Module uses experimental features/, code: /module_variable_optional_attrs/ },
    ],
    what: 'optional() is part of the language, and its experiment is refused',
    fix: null,
    source: changelog('1.3.10'),
  },
  {
    id: 'import-into-missing-module',
    terraform: ['>= 1.9.0'],
    tofu: EVERY_RELEASE,
    signs: [{ error: /^Configuration for import target does not exist: .* module\./ }],
    what: 'an import into a module that does not exist is an error',
    fix: "Correct the import block's address, or remove the block",
    source: changelog('1.9.8'),
  },
  {
    id: 's3-role-arguments',
    terraform: ['>= 1.10.0'],
    signs: [unsupported('role_arn|session_name|external_id|assume_role_\\w+', /^terraform backend\./)],
    what: 'the s3 backend takes a role only inside assume_role',
    fix: 'Write assume_role = { role_arn = … } (Terraform 1.6 or later)',
    source: changelog('1.10.5'),
  },
  {
    id: 'sensitive-conditional',
    terraform: ['>= 1.10.0'],
    tofu: ['>= 1.10.0'],
    shownBy: '>= 0.15.0',
    signs: [
      SENSITIVE_OUTPUT,
      {
        error: /^Invalid for_each argument: Sensitive values/,
        code: /\?/,
        fix: 'Use nonsensitive() on the choice whose keys are no secret',
      },
    ],
    what: 'the result of ? : is sensitive if either choice is',
    fix: MARK_OUTPUT,
    source: changelog('1.10.5'),
  },
  {
    id: 'sensitive-child-output',
    terraform: ['>= 0.15.0, < 1.8.0', '>= 1.13.0'],
    shownBy: '>= 1.8.0',
    signs: [SENSITIVE_OUTPUT],
    what: "a child module's sensitive output stays sensitive",
    fix: MARK_OUTPUT,
    source: changelog('1.13.5'),
  },
];
