import { z } from 'zod';
import { PROVIDER_MODES } from '../model/names.js';
import { parseConstraint } from '../versions/constraint.js';
import { parseVersion } from '../versions/version.js';
import { mapOf, oneOrMany, optional, selectorList, settings, text, valueMap, word } from './schema-parts.js';

export const FORMAT_VERSION = 1;

const SELECTORS = 'Versions or ranges, such as 1.5.7, 1.5, latest or ">= 1.3, < 1.6".';

const mode = z.enum(PROVIDER_MODES, {
  error: ({ input }) => `${JSON.stringify(input)} is not a mode. Use one of: ${PROVIDER_MODES.join(', ')}.`,
});

const exactVersion = text.refine(
  (written) => parseVersion(written)?.written === 3,
  'expected a version such as 5.1.0.',
);

const names = oneOrMany(word, 'a name');

const readTypes = oneOrMany(
  z.string().regex(/^(data|ephemeral)\.[\w-]+$/, 'expected data.TYPE or ephemeral.TYPE.'),
  'data.TYPE or ephemeral.TYPE',
);

const profileKeys = {
  keep: optional(names, "The settings of the module's provider block that count. Name no credential."),
  defaults: optional(valueMap, 'Values for settings that the module leaves out, or that do not count.'),
  settings: optional(valueMap, "Values that win over the module's. {trap} is a loopback host and port that refuses."),
  network: optional(names, 'Types that need a network, and are always mocked.'),
  replaces: optional(mapOf(names), 'By type, for when its plan is mocked: all the arguments that force a replacement.'),
  answers: optional(valueMap, 'The JSON that {trap} answers in place of refusing, by path or by X-Amz-Target.'),
};

const constraint = z
  .string()
  .refine((written) => parseConstraint(written) !== undefined, 'expected a version constraint such as ">= 5.0".');

const profile = settings({
  ...profileKeys,
  env: optional(mapOf(text), "The provider's environment variables."),
  forward: optional(readTypes, 'The data sources and ephemeral resources that only compute, and are really read.'),
  versions: optional(
    mapOf(settings(profileKeys), constraint),
    'By version constraint: what to add for the versions of the provider that it allows.',
  ),
});

const provider = settings({
  versions: optional(
    selectorList(false),
    'Versions to run. The pins on the provider are ignored for the run, and checked afterwards.',
  ),
  mode: optional(
    mode,
    'real runs the provider as it is; mock lets it plan offline; faked mocks its plans too; inferred also guesses its schema.',
  ),
  profile: optional(profile, 'How mock configures it with no cloud. It is added to the built-in one.'),
  locked: optional(exactVersion, 'The version to use, as a lock file would choose it. The pins stay in force.'),
});

const mockKey = z.string().regex(/^(?:(?:resource|data|ephemeral)\.)?[\w-]+$/, {
  error:
    'a mock is keyed by TYPE, resource.TYPE, data.TYPE or ephemeral.TYPE. Terraform does not tell a provider the ' +
    'name of a block, so pick one by its arguments: [{ when: { name: x }, values: { ... } }].',
});

const mockRule = settings({
  when: optional(valueMap, 'Arguments that the block must have.'),
  values: valueMap.describe('Attribute values to return.'),
});

const mock = z.union([z.array(mockRule), valueMap], {
  error: 'expected a map of attribute values, or a list of { when, values } rules.',
});

const expectation = settings({
  terraform: optional(selectorList(true), 'The Terraform releases that fail.'),
  tofu: optional(selectorList(false), 'The OpenTofu releases that fail.'),
  providers: optional(mapOf(selectorList(false)), 'The provider versions that fail, by provider name.'),
  error: optional(text, 'Text that one of the errors must hold.'),
});

const failure = settings({
  step: word.describe('The step that fails.'),
  summary: text.describe("The error's first line."),
  detail: text.optional().describe('The rest of the error.'),
  block: word.optional().describe('The block that the error is about.'),
  argument: word.optional().describe('The argument that the error is about.'),
});

const filePath = z
  .string()
  .regex(/^[^/](?:.*[^/])?$/, "expected the path of a file, relative to the scenario's folder.");

const variableName = z.string().regex(/^[^=\s]+$/, 'expected the name of an environment variable, with no value.');

const flag = z.boolean({ error: 'expected true or false.' });

const side = z.union([z.string(), mapOf(text)], { error: 'expected KEY=VALUE,…, or the same as a map.' });

const upgrade = settings({
  from: side.describe("The old versions, by terraform, tofu, ref or a provider's name."),
  via: optional(oneOrMany(side, 'a set of versions'), 'Versions to apply on the way.'),
  to: optional(oneOrMany(side, 'a set of versions'), 'The new versions. With none, only the code changes.'),
});

const shared = {
  upgrades: optional(oneOrMany(upgrade, 'a map'), 'Upgrades to run too.'),
  apply: optional(flag, 'Also apply, plan again and destroy, with no cloud.'),
  test: optional(flag, "Also run the module's own test files."),
  explore: optional(flag, 'False runs a reusable module with its given inputs only.'),
  terraform: optional(selectorList(true), `Terraform releases. ${SELECTORS}`),
  tofu: optional(selectorList(false), `OpenTofu releases. ${SELECTORS}`),
  vars: optional(valueMap, 'Values of input variables.'),
  providers: optional(mapOf(provider), 'Versions and modes by provider name. "*" sets the mode of every provider.'),
  mocks: optional(mapOf(mock, mockKey), 'Values for mocked types, by TYPE, data.TYPE or ephemeral.TYPE.'),
  modules: optional(mapOf(word), 'Folders, relative to this file, to use instead of remote module sources.'),
};

const scenarioOnly = {
  path: word.describe('A folder or a glob, relative to this file.'),
  name: optional(word, "The name in reports. The default is the folder's name."),
  varFiles: optional(
    oneOrMany(word, 'a path'),
    "Variable files, relative to the scenario's folder or else to this file.",
  ),
  eachVarFile: optional(
    word,
    "A glob of variable files, from the scenario's folder or else from this file: one scenario for each.",
  ),
  workspaces: optional(
    oneOrMany(
      word.refine((name) => /^\w[\w.-]*$/.test(name), 'a workspace is named with letters, digits, "_", "-" and ".".'),
      'a name',
    ),
    'Values of terraform.workspace: one scenario for each.',
  ),
  files: optional(
    mapOf(text, filePath),
    "Contents of files to write into the copy, by path from the scenario's folder.",
  ),
  env: optional(oneOrMany(variableName, 'a name'), 'Names of the only environment variables that are passed in.'),
  expect: optional(oneOrMany(expectation, 'a map'), 'Known failures. They give exit code 0, but still count for pins.'),
  reproduces: optional(failure, 'The failure that a bundle was made of. The report says whether it happened again.'),
};

const scenario = settings({ ...scenarioOnly, ...shared });

const scenarioOrPath = z.union([word.transform((path) => ({ path })), scenario], {
  error: 'expected a folder, a glob, or a map with a path.',
});

export const configSchema = settings(
  {
    version: optional(
      z.literal([FORMAT_VERSION, `${FORMAT_VERSION}`, `${FORMAT_VERSION}.0`], {
        error: `this is the version of the file's format, which is ${FORMAT_VERSION}. Releases go under "terraform".`,
      }),
      "The version of this file's format.",
    ),
    cacheDir: optional(word, 'Where binaries and results are kept, relative to this file.'),
    ...shared,
    scenarios: optional(oneOrMany(scenarioOrPath, 'a folder'), "What to run. The default is this file's own folder."),
  },
  (key) => Object.hasOwn(scenarioOnly, key) && ' It belongs in an entry of "scenarios".',
);

export type ConfigData = z.output<typeof configSchema>;
export type ScenarioData = z.output<typeof scenario>;
