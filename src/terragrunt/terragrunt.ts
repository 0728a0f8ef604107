import { join, relative, resolve } from 'node:path';
import pLimit, { type LimitFunction } from 'p-limit';
import type { MockRule, Scenario } from '../config/matrix.js';
import { STACK_FILE, UNIT_FILE } from '../config/units.js';
import { blocksOf } from '../hcl/query.js';
import type { SourceFile } from '../hcl/read.js';
import { Boundary } from '../module/files/boundary.js';
import { readModuleFiles, toModuleFile } from '../module/folder.js';
import { LOCAL_MOUNT } from '../module/mounts.js';
import { Refusal } from '../module/remote/outcome.js';
import type { MockedValue, ModuleFolder, Unit } from '../module/tree.js';
import { mapValues, remember } from '../support/collections.js';
import { Trouble } from '../support/errors.js';
import type { Json } from '../support/json.js';
import { createMasker } from '../support/secrets.js';
import { describeHooks } from '../support/words.js';
import { runRender, type Surroundings } from './command.js';
import { Dependencies } from './dependencies.js';
import { describeUnit, type UnitPlace } from './describe.js';
import { findExclusion, findWrittenExclusion } from './exclusion.js';
import { listHooks } from './hooks.js';
import { findUnsetVariables, listInputParts, readsSecret, traceInput } from './input-origins.js';
import { Mirror } from './mirror.js';
import { findRelatedFiles } from './project-files.js';
import type { Rendered } from './rendered.js';
import { OUTPUTS_VARIABLE } from './rewrite.js';
import { type FoundSource, findSource, type SourceContext } from './source.js';
import { generateStack, type Member } from './stack.js';

/** What decides the mocked outputs of dependencies. */
export interface Mocking {
  readonly rules: readonly MockRule[];
  readonly seed: number;
}

/** Renders the units of one run. A render may hold secrets, so none is stored. */
export class Terragrunt {
  readonly #surroundings: Surroundings;
  readonly #slots: LimitFunction;
  readonly #mirrors = new Map<string, Mirror>();
  readonly #renders = new Map<string, Promise<Rendered>>();
  readonly #stacks = new Map<string, Promise<Member[]>>();

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
    this.#slots = pLimit(surroundings.jobs);
  }

  /** A unit that cannot be rendered says why in `missing`. */
  async render(scenario: Scenario, context: SourceContext, mocking: Mocking): Promise<Unit> {
    const mirror = this.#mirrorOf(scenario, context);
    let { dir } = scenario;
    let first: Rendered | undefined;
    try {
      const member = scenario.stackMember === undefined ? undefined : await this.#findMember(scenario, context);
      dir = member?.dir ?? dir;
      const origin = member?.source ?? { dir, top: '/', mount: LOCAL_MOUNT };
      if (origin instanceof Error) throw origin;
      const place = { baseDir: context.baseDir, mirror, dir, origin };
      return await this.#renderAt(place, scenario, context, mocking, (rendered) => {
        first = rendered;
      });
    } catch (error) {
      if (!(error instanceof Trouble || error instanceof Refusal)) throw error;
      const mask = createMasker(Object.values(this.#passedTo(scenario)));
      const message = mask(error.message).replaceAll(`${context.baseDir}/`, '');
      const file = mirror.files.get(join(scenario.dir, scenario.stackMember === undefined ? UNIT_FILE : STACK_FILE));
      const own = mirror.files.get(join(dir, UNIT_FILE));
      const unit = describeMissing(
        scenario,
        relative(context.baseDir, dir) || '.',
        error,
        message,
        file && { ...file, path: relative(context.baseDir, file.path) },
      );
      if (first) return { ...unit, hooks: listHooks(first), exclusion: findExclusion(first) };
      return { ...unit, exclusion: own && findWrittenExclusion(own) };
    }
  }

  /** The units of a nested stack, as members of the outer one. Empty for any other member, or if that cannot be told. */
  async listNested(scenario: Scenario, context: SourceContext): Promise<string[]> {
    const members = await this.#generate(scenario, context).catch(() => []);
    return members.map(({ name }) => name).filter((name) => name.startsWith(`${scenario.stackMember}.`));
  }

  async #renderAt(
    place: UnitPlace,
    scenario: Scenario,
    context: SourceContext,
    { rules, seed }: Mocking,
    onFirstRender: (rendered: Rendered) => void,
  ): Promise<Unit> {
    const mirror = this.#mirrorOf(scenario, context);
    const path = join(place.dir, UNIT_FILE);
    const file = mirror.files.get(path);
    if (!file)
      throw new Trouble('needs-input', `there is no ${path}, or it is a symlink that leads outside the repository`);
    const related = findRelatedFiles(file, [...mirror.files.values()]);
    const dependencies = new Dependencies(related, rules, seed);
    const passed = this.#passedTo(scenario);
    const render = (outputs: string): Promise<Rendered> =>
      this.#run(mirror, path, { ...passed, [OUTPUTS_VARIABLE]: outputs });

    // The module's variables give the outputs their types, and only a render tells which module that is.
    const untyped = dependencies.encode(dependencies.mock());
    const first = await render(untyped);
    onFirstRender(first);
    const source = first.terraform?.source;
    const module = source
      ? await findSource(mirror.restore(source), place.dir, scenario, context).catch((error: unknown) => {
          throw blameHooks(error, first);
        })
      : { ...place.origin, top: '/' };
    const paths = mapValues(first.dependency ?? {}, ({ config_path: to }) =>
      relative(place.dir, resolve(place.dir, mirror.restore(to ?? ''))),
    );
    const samples = dependencies.mock(scanModule(module), paths);
    const ours = dependencies.findOurs(samples, untyped, first);
    const isAnyOurs = Object.values(ours).some((outputs) => Object.keys(outputs).length > 0);
    const rendered = isAnyOurs ? await render(dependencies.encode(samples, ours)) : first;

    const outputs = { ours, used: rendered.dependency };
    const unit = describeUnit(rendered, place, module, (block, text) =>
      dependencies.findInGenerated(block, text, outputs),
    );
    const findMocked = ([name, value]: [string, Json]): [string, MockedValue[]] => [
      name,
      [...dependencies.findInInput(name, value, outputs), ...findUnsetVariables(traceInput(name, related), passed)],
    ];
    return {
      ...unit,
      exclusion: findExclusion(rendered),
      ownInputs: listInputParts(file).flatMap(({ input }) => input ?? []),
      secretInputs: Object.keys(unit.inputs).filter((name) => readsSecret(traceInput(name, related))),
      mocked: new Map(Object.entries(unit.inputs).map(findMocked)),
    };
  }

  async #findMember(scenario: Scenario, context: SourceContext): Promise<Member> {
    const { stackMember: wanted = '' } = scenario;
    // A nested stack that could not be generated stands for its units.
    const member = (await this.#generate(scenario, context)).find(({ name }) => `${wanted}.`.startsWith(`${name}.`));
    if (!member) throw new Trouble('module-unavailable', `${join(scenario.dir, STACK_FILE)} has no unit ${wanted}`);
    return member;
  }

  #generate(scenario: Scenario, context: SourceContext): Promise<Member[]> {
    const mirror = this.#mirrorOf(scenario, context);
    return remember(this.#stacks, mirror.placeOf(scenario.dir), () =>
      generateStack(scenario.dir, {
        mirror,
        render: (path) => this.#run(mirror, path, this.#passedTo(scenario)),
        findSource: async (written, from) => {
          const source = await findSource(mirror.restore(written), from, scenario, context);
          if (source.mount.source !== null) return source;
          // We copy it outside the sandbox, and `run_cmd` can then read all of it.
          if (this.#boundaryOf(scenario, context).shows(source.dir)) return { ...source, top: source.dir };
          throw new Trouble('sandbox', `the source ${source.dir} lies outside the repository, so it is not copied`);
        },
      }),
    );
  }

  #run(mirror: Mirror, path: string, passed: Readonly<Record<string, string>>): Promise<Rendered> {
    return remember(this.#renders, JSON.stringify([mirror.placeOf(path), passed]), () =>
      this.#slots(() => runRender(mirror, path, passed, this.#surroundings)),
    );
  }

  /** A stack is generated in the mirror, so one that has other settings needs another mirror. */
  #mirrorOf(scenario: Scenario, context: SourceContext): Mirror {
    const { project } = this.#boundaryOf(scenario, context);
    const settings = scenario.stackMember === undefined ? [] : [scenario.env, scenario.modules];
    return remember(
      this.#mirrors,
      JSON.stringify([project, settings]),
      () => new Mirror(project, this.#surroundings.newFolder()),
    );
  }

  #boundaryOf(scenario: Scenario, { baseDir }: SourceContext): Boundary {
    return new Boundary(scenario, baseDir, this.#surroundings.env, true);
  }

  #passedTo({ env: names }: Scenario): Record<string, string> {
    const { env } = this.#surroundings;
    return Object.fromEntries(names.flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]])));
  }
}

/** Only for the types of its variables, and for which cloud it is about. */
function scanModule({ dir, mount }: FoundSource): ModuleFolder {
  return { dir, mount, label: dir, files: readModuleFiles(dir, String), calls: [] };
}

/** A hook that runs before Terragrunt fetches the source may be what creates it. */
function blameHooks(error: unknown, rendered: Rendered): unknown {
  const names = listHooks(rendered).flatMap(({ name, precedesSource }) => (precedesSource ? name : []));
  if (!(error instanceof Refusal) || names.length === 0) return error;
  return new Trouble('needs-input', `${error.message}. It may come from ${describeHooks(names)}, so create it first`);
}

/** A source that does not exist is the unit's failure. Anything else leaves it untested. */
function describeMissing(
  { dir }: Scenario,
  label: string,
  error: Trouble | Refusal,
  message: string,
  source: SourceFile | undefined,
): Unit {
  const file = source && toModuleFile(UNIT_FILE, source, []);
  const block = file && (blocksOf(file, 'terraform')[0] ?? file.blocks[0]);
  const code = error instanceof Trouble ? error.code : 'module-unavailable';
  return {
    label,
    module: { dir, top: '/', mount: LOCAL_MOUNT },
    hooks: [],
    files: new Map(),
    inputs: {},
    ownInputs: [],
    secretInputs: [],
    varFiles: [],
    packages: [],
    mappedSources: [],
    flagVars: {},
    mocked: new Map(),
    missing: {
      name: 'source',
      blocks: file && block ? [{ file, block }] : [],
      readBy: ['terraform', 'tofu'],
      target:
        error instanceof Refusal && block
          ? { kind: 'refused', message }
          : { kind: 'unavailable', trouble: new Trouble(code, message) },
    },
  };
}
