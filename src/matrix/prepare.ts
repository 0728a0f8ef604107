import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { MockRule, ProviderSetting, Scenario } from '../config/matrix.js';
import { isTerragruntFolder } from '../config/units.js';
import { describeRedirects } from '../execution/copy/redirects.js';
import type { PreparedScenario, ScenarioView } from '../execution/job.js';
import type { Supplies } from '../execution/supplies.js';
import { isTofuFile } from '../hcl/file-names.js';
import { findOwnTokens } from '../install/own-tokens.js';
import type { CatalogOptions } from '../install/types.js';
import { DIGEST_METHOD } from '../model/digest.js';
import type { Step } from '../model/names.js';
import { DEFAULT_STEPS } from '../model/names.js';
import { Boundary } from '../module/files/boundary.js';
import { hashSnapshot } from '../module/files/fingerprint.js';
import { findProjectFiles, type ProjectContext } from '../module/files/project.js';
import { experimentalTestsOf, listTestFiles, testsOf } from '../module/files/test-files.js';
import { findHazards } from '../module/hazards/find-hazards.js';
import { gatherInputs } from '../module/inputs.js';
import { loadTree, type TreeContext } from '../module/load-tree.js';
import { readLockFile } from '../module/lock-file.js';
import { readMockFiles } from '../module/mock-files.js';
import type { ModuleFetcher } from '../module/remote/outcome.js';
import { isRootModule } from '../module/root.js';
import type { Unit } from '../module/tree.js';
import { isLocal, type ModuleTree, scenarioDirOf, sitesOf, viewTree } from '../module/tree.js';
import type { Variable } from '../module/variables.js';
import { describeFolders } from '../pins/read.js';
import { checkRemoteStateRules } from '../providers/mock/remote-state.js';
import { actsFreely, findRequiredProviders } from '../providers/required.js';
import { mapValues, remember } from '../support/collections.js';
import type { Environment } from '../support/environment.js';
import { Trouble, UsageError } from '../support/errors.js';
import { sha256 } from '../support/hash.js';
import type { JsonObject } from '../support/json.js';
import { createMasker, createTokenMasker } from '../support/secrets.js';
import { capabilitiesOf, MODERN, pinRulesOf } from '../terraform/capabilities.js';
import { applies, runsTests } from '../terraform/steps/choice.js';
import { definitionsOf, TEST_PHASE } from '../terraform/steps/definitions.js';
import type { SourceContext } from '../terragrunt/source.js';

export interface PrepareContext extends TreeContext, ProjectContext, SourceContext {
  readonly fetcher: ModuleFetcher;
  readonly terragrunt: Supplies['terragrunt'];
  readonly env: Environment;
  /** Asked only about a scenario that reaches beyond its boundary, so that a cached run starts no process. */
  hasSandbox(): Promise<boolean>;
}

/** What the scenarios of a run share while they are read. The fetcher is loaded only for a remote module. */
export function createPrepareContext(
  baseDir: string,
  options: CatalogOptions & { readonly supplies: Supplies },
  hasSandbox: PrepareContext['hasSandbox'],
): PrepareContext {
  let fetcher: Promise<ModuleFetcher> | undefined;
  const fetch: ModuleFetcher['fetch'] = async (call) => {
    fetcher ??= import('../module/remote/fetcher.js').then(({ createModuleFetcher }) => createModuleFetcher(options));
    return (await fetcher).fetch(call).catch((error: unknown) => {
      throw options.signal.aborted ? new Trouble('interrupted', 'the run was interrupted') : error;
    });
  };
  const terragrunt: Supplies['terragrunt'] = () => options.supplies.terragrunt();
  return {
    baseDir,
    hasSandbox,
    terragrunt,
    env: options.env,
    fetcher: { fetch },
    scanned: new Map(),
    fingerprints: new Map(),
  };
}

export async function prepareScenario(
  scenario: Scenario,
  context: PrepareContext,
  steps = DEFAULT_STEPS,
): Promise<PreparedScenario> {
  const withValues = applyValues(scenario);
  const unit = await renderUnit(scenario, context);
  // A generated file that was stored with an earlier run must not hide a file that is there by now.
  const standIns = Object.fromEntries(
    Object.entries(mapValues(scenario.solved?.files, String)).filter(
      ([path]) => !existsSync(resolve(unit?.module.dir ?? scenario.dir, path)),
    ),
  );
  const prepared = await prepare(
    { ...withValues, files: { ...scenario.files, ...standIns } },
    steps,
    context,
    false,
    unit,
  );
  return runsTests(steps) && (!unit || unit.module.dir === scenario.dir) && testsOf(scenario.dir).length > 0
    ? { ...prepared, withTests: await prepare(withValues, steps, context, true, unit) }
    : prepared;
}

/** Undefined for a folder that is not Terragrunt's. */
export async function renderUnit(scenario: Scenario, context: PrepareContext): Promise<Unit | undefined> {
  if (!isTerragruntFolder(scenario.dir)) return undefined;
  const rules = [...scenario.mocks, ...rulesOf(scenario)];
  const seed = readSeed(context.env) + (scenario.solved?.seed ?? 0);
  return (await context.terragrunt()).render(scenario, context, { rules, seed });
}

/** A Terragrunt stack's nested stack becomes one scenario for each of its units. */
export async function expandNestedStacks(scenarios: readonly Scenario[], context: PrepareContext): Promise<Scenario[]> {
  const expand = async (scenario: Scenario): Promise<Scenario[]> => {
    const { name, stackMember: outer } = scenario;
    const inner = outer === undefined ? [] : await (await context.terragrunt()).listNested(scenario, context);
    const members = inner.map((stackMember) => ({
      ...scenario,
      name: name + stackMember.slice(outer?.length),
      stackMember,
    }));
    return members.length > 0 ? members : [scenario];
  };
  return (await Promise.all(scenarios.map(expand))).flat();
}

/** The scenario with the workspace and the provider settings that the engine has chosen for it. */
function applyValues(scenario: Scenario): Scenario {
  const { workspace = scenario.workspace, settings } = scenario.solved ?? {};
  const changed = mapValues(settings, (defaults, name): ProviderSetting => {
    const own = scenario.providers[name];
    return { ...own, profile: { ...own?.profile, defaults: { ...own?.profile?.defaults, ...defaults } } };
  });
  return { ...scenario, workspace, providers: { ...scenario.providers, ...changed } };
}

/** Tests set their own variables and say where their mock data applies, so `forTests` adds neither. */
async function prepare(
  scenario: Scenario,
  steps: readonly Step[],
  context: PrepareContext,
  forTests: boolean,
  unit: Unit | undefined,
  isSandboxed = true,
): Promise<PreparedScenario> {
  const { baseDir, env } = context;
  const boundary = new Boundary(scenario, baseDir, env, isSandboxed);
  checkRemoteStateRules(scenario.mocks);
  const firstSeed = readSeed(env);
  const seed = firstSeed + (scenario.solved?.seed ?? 0);
  const generate = (tree: ModuleTree) => async (required: readonly Variable[]) =>
    (await import('../inputs/first-values.js')).generateFirstValues(required, tree, baseDir, firstSeed);
  const toView = async (tree: ModuleTree): Promise<ScenarioView> => ({
    tree,
    files: tree.folders.flatMap((folder) => folder.files),
    inputs: await gatherInputs(scenario, tree, baseDir, env, boundary, forTests ? null : generate(tree)),
  });
  const whole = await toView(await loadTree(scenario, context, forTests, boundary, unit));
  const { tree, inputs } = whole;
  const views = whole.files.some(({ path }) => isTofuFile(path))
    ? { terraform: await toView(viewTree(tree, 'terraform')), tofu: await toView(viewTree(tree, 'tofu')) }
    : { terraform: whole, tofu: whole };
  const rules = [...scenario.mocks, ...(forTests ? [] : [...rulesOf(scenario), ...readMockFiles(tree, boundary)])];
  const isFree = findRequiredProviders(tree, MODERN).some((required) => actsFreely(scenario, required));
  const project = findProjectFiles(
    scenario,
    tree,
    inputs,
    { rules, actsFreely: isFree, applies: forTests || applies(steps), boundary },
    context,
  );
  const lockFile = readLockFile(tree.root, boundary);
  if (boundary.hasHidden && !(await context.hasSandbox()))
    return prepare(scenario, steps, context, forTests, unit, false);
  const maskInputs = createMasker(inputs.secrets);
  const ownTokens = await findOwnTokens(env);
  const maskTokens = createTokenMasker(ownTokens);

  const isOpen = ([name]: [string, unknown]): boolean => !inputs.sensitiveVariables.includes(name);
  const digest = sha256(
    JSON.stringify([
      await hashSnapshot(project.named, tree.root.dir),
      rules.map(({ origin: _origin, ...rule }) => rule),
      [...lockFile.versions].map(([address, { version }]) => [address, version]),
      scenario.files,
      Object.entries({ ...inputs.given, ...inputs.flagVars }).filter(isOpen),
      inputs.files.map(({ bytes }) => maskInputs(Buffer.from(bytes).toString())),
    ]),
  );
  // What belongs in no report, and what only shapes the record: diagnostics name files from the folder of matrix.yml.
  const unshared = sha256(
    JSON.stringify([
      [
        inputs.given,
        inputs.generated,
        seed,
        inputs.flagVars,
        inputs.passed,
        inputs.files.map(({ label, bytes }) => [label, sha256(bytes)]),
      ],
      [
        [...tree.folders, ...(unit?.files.values() ?? [])].map(({ label }) => label),
        scenario.namedPaths?.map((path) => relative(scenario.dir, path)),
        rules.map(({ origin }) => origin === null),
        mapValues(scenario.providers, ({ profile }) => profile),
        lockFile.unusual && sha256(lockFile.unusual),
      ],
    ]),
  );
  const hashes = new Map<boolean, string | null>();
  return {
    scenario,
    baseDir,
    seed,
    isRoot: isRootModule(scenario, tree, baseDir),
    steps: forTests ? TEST_PHASE : definitionsOf(steps),
    info: {
      name: scenario.name,
      dir: scenarioDirOf(tree),
      folders: describeFolders(tree),
      digest: DIGEST_METHOD + digest,
      madeUp: Object.keys(inputs.generated),
      ...(inputs.takenFrom !== undefined && { takenFrom: inputs.takenFrom }),
      ...(scenario.solved && {
        solved: { vars: scenario.solved.vars, mocks: scenario.solved.mocks, files: scenario.solved.files },
      }),
      declaresResources: tree.folders.some((folder) => sitesOf(folder, 'resource').length > 0),
      steps,
      testFiles: [
        ...listTestFiles(tree),
        ...experimentalTestsOf(scenario.dir).map((dir) => join(tree.root.label, dir)),
      ],
      ...(scenario.reproduces && { reproduces: scenario.reproduces }),
      ...(unit && unit.hooks.length > 0 && { hooksNotRun: unit.hooks.map(({ name }) => name) }),
      redirected: describeRedirects(tree),
      hazards: await findHazards(
        scenario.name,
        tree.folders.filter(isLocal).flatMap(({ files }) => files),
        { tofuFiles: views.tofu.tree.root.files, env: scenario.env },
      ),
    },
    whole,
    project,
    rules,
    lockFile,
    ownTokens,
    mask: (text) => maskInputs(maskTokens(text)),
    viewFor: (release) => views[pinRulesOf(release).reader],
    hashFor(release) {
      const { legacy } = capabilitiesOf(release);
      const rest = remember(hashes, legacy, () => project.hashRest(legacy));
      return rest && digest + unshared + rest;
    },
  };
}

/** Another seed gives other generated and mocked values, to show that a verdict does not depend on them. */
export function readSeed({ TFMATRIX_SEED = '' }: Environment): number {
  if (!/^\d{0,9}$/.test(TFMATRIX_SEED)) throw new UsageError('TFMATRIX_SEED takes a whole number of up to nine digits');
  return Number(TFMATRIX_SEED);
}

function rulesOf({ solved }: Scenario): MockRule[] {
  return Object.entries(solved?.mocks ?? {}).map(([label, values]) => {
    const [type = '', kind = 'resource'] = label.split('.').reverse();
    return { kind: kind as MockRule['kind'], type, when: {}, values: values as JsonObject, origin: null };
  });
}
