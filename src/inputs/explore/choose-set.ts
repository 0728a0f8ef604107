import type { ScenarioView } from '../../execution/job.js';
import { constantOf } from '../../hcl/query.js';
import type { Aim, ExploredSoFar, InputSet } from '../../model/exploration.js';
import { providerSourcesOf } from '../../module/requirements.js';
import { type Variable, variablesOf } from '../../module/variables.js';
import { findMisfit } from '../../providers/mock/rules.js';
import { remember } from '../../support/collections.js';
import type { Json, JsonObject } from '../../support/json.js';
import { type Caller, listCallers } from '../callers.js';
import { complete } from '../first-values.js';
import type { ValueStyle } from '../slot.js';
import { editValue } from './edit.js';
import { Prediction, type Subject } from './prediction.js';
import type { Need } from './scope.js';
import { listSites, type Site } from './sites.js';
import { isFilled, meets, UNKNOWN, type Value } from './value.js';
import { workBack } from './work-back.js';

/** The predictions that are made for one aim, and the ways that are tried at each step. */
const MOST_TRIES = { resource: 80, other: 10 };
const MOST_WAYS = 5;

/** What a search for one aim has to keep. */
interface Search {
  readonly site: Site;
  readonly aim: string;
  /** The inputs before the search. An error that they have is not the search's to mend. */
  readonly start: Prediction;
  /** The aims that the set has been chosen for so far. */
  readonly kept: ReadonlySet<string>;
  /** Whether errors that we predict are left for a run to settle. */
  readonly allowsErrors: boolean;
  readonly seen: Set<string>;
}

/** Chooses sets of inputs for one module, by predicting what each would switch on. It runs nothing. */
export class SetChooser {
  readonly #subject: Subject;
  readonly #free: ReadonlyMap<string, Variable>;
  readonly #style: ValueStyle;
  /** What each example and test passes. */
  readonly #examples: readonly { readonly file: string; readonly vars: JsonObject }[];
  readonly #predictions = new Map<string, Prediction>();

  static async create(view: ScenarioView, seed: number, fixed: readonly string[]): Promise<SetChooser> {
    return new SetChooser(view, seed, fixed, await listCallers(view.tree.root));
  }

  private constructor(
    { tree, inputs }: ScenarioView,
    seed: number,
    fixed: readonly string[],
    callers: readonly Caller[],
  ) {
    const variables = variablesOf(tree.root);
    const free = variables.filter(({ name }) => inputs.unset.includes(name) && !fixed.includes(name));
    // A secret of the user's must not find its way into another variable.
    const usersValue = (name: string): Value =>
      Object.hasOwn(inputs.given, name) && !inputs.sensitiveVariables.includes(name)
        ? (inputs.given[name] ?? null)
        : UNKNOWN;
    const users = variables.flatMap(({ name }) => (inputs.unset.includes(name) ? [] : [[name, usersValue(name)]]));
    this.#free = new Map(free.map((variable) => [variable.name, variable]));
    this.#style = { owner: 'var', providers: providerSourcesOf(tree).map(({ type }) => type), seed };
    this.#subject = {
      root: tree.root,
      sites: listSites(tree, free),
      given: { ...inputs.firstGenerated, ...Object.fromEntries(users) },
    };
    this.#examples = callers.map(({ values }, index) => {
      const vars = free.flatMap(({ name, type }) => {
        if (!Object.hasOwn(values, name)) return [];
        const value = complete(
          inputs.sensitiveVariables.includes(name) ? undefined : values[name],
          name,
          type,
          this.#style,
        );
        return findMisfit(value, type, name) === undefined ? [[name, value]] : [];
      });
      return { file: `example ${index}`, vars: Object.fromEntries(vars) };
    });
  }

  /** The next set, or none where nothing is left that we know how to reach. */
  choose(soFar: ExploredSoFar): InputSet | undefined {
    const working = soFar.working.map((vars) =>
      remember(
        this.#predictions,
        JSON.stringify(vars),
        () => new Prediction(this.#subject, vars, [...this.#predictions.values()].at(-1)),
      ),
    );
    if (soFar.goal === 'values') return this.#chooseForValues(working, soFar);
    return this.#chooseForBlocks(working, soFar, false) ?? this.#chooseForBlocks(working, soFar, true);
  }

  /** Switches on as many unplanned resources as go together. It starts from the newest set that works, whose values are known to be accepted. */
  #chooseForBlocks(
    working: readonly Prediction[],
    { planned, spent }: ExploredSoFar,
    allowsErrors: boolean,
  ): InputSet | undefined {
    const done = new Set([...planned, ...spent]);
    const due = this.#subject.sites.filter(({ resource }) => resource !== undefined && !done.has(resource));
    if (due.length === 0) return undefined;
    const sets = [...new Set([working.length - 1, 0])].map((from) => {
      const foundation = working[from] as Prediction;
      const isNew = (prediction: Prediction, site: Site): boolean =>
        isOn(prediction, site) && prediction.outcomes.get(site) !== foundation.outcomes.get(site);
      const example = this.#chooseExample(
        foundation,
        done,
        (some) => due.filter((site) => isNew(some, site) && !isOn(foundation, site)).length,
      );
      let current = example?.prediction ?? foundation;
      const aims: Aim[] = [...(example?.aims ?? [])];
      const kept = new Set<string>();
      for (const site of due.toSorted((a, b) => Number(isNew(current, b)) - Number(isNew(current, a)))) {
        const aim = site.resource as string;
        const next = kept.has(aim)
          ? undefined
          : this.#reach(current, { site, aim, start: current, kept, allowsErrors, seen: new Set() });
        if (!next || !isNew(next, site)) continue;
        aims.push({ id: aim, variables: next.differencesFrom(current), isBlock: true });
        kept.add(aim);
        current = next;
      }
      return { from, vars: current.vars, aims, count: kept.size };
    });
    const [best] = sets.sort((a, b) => b.count - a.count);
    return best?.count ? { from: best.from, vars: best.vars, aims: best.aims } : undefined;
  }

  /** The example that switches on the most. Each of its variables is an aim, so that one that fails can be left out. */
  #chooseExample(
    foundation: Prediction,
    done: ReadonlySet<string>,
    score: (prediction: Prediction) => number,
  ): { prediction: Prediction; aims: Aim[] } | undefined {
    const candidates = this.#examples.map(({ file, vars }) => {
      const names = Object.keys(vars).filter((name) => !done.has(`${file} ${name}`));
      const prediction = foundation.with(Object.fromEntries(names.map((name) => [name, vars[name] ?? null])));
      const aims = names.map((name) => ({ id: `${file} ${name}`, variables: [name], isBlock: false }));
      return { prediction, aims, score: score(prediction) };
    });
    return candidates.filter((some) => some.score > 0).sort((a, b) => b.score - a.score)[0];
  }

  /**
   * Packs outcomes that no set has had into the working set that has the most of them within sight. Whatever an edit
   * brings about for the first time is kept, so an object is run with its least value before its attributes are set.
   */
  #chooseForValues(working: readonly Prediction[], { spent }: ExploredSoFar): InputSet | undefined {
    const done = new Set([...spent, ...working.flatMap(({ met }) => met)]);
    const openIn = (prediction: Prediction): { site: Site; aim: string; isNull: boolean }[] =>
      [...prediction.outcomes].flatMap(([site, { open }]) =>
        [...open].flatMap(([aim, { goal }]) =>
          done.has(aim) || aim === site.resource
            ? []
            : { site, aim, isNull: goal.is === 'equal' && goal.value === null },
        ),
      );
    const choices = working.map((prediction, from) => ({ prediction, from, due: openIn(prediction) }));
    for (const { prediction, from, due } of choices.sort((a, b) => b.due.length - a.due.length || b.from - a.from)) {
      let current = prediction;
      const aims: Aim[] = [];
      // Its resources stay on, or the values would reach nothing.
      const kept = new Set(this.#subject.sites.flatMap((site) => (isOn(prediction, site) && site.resource) || []));
      for (const { site, aim } of due.sort((a, b) => Number(a.isNull) - Number(b.isNull))) {
        const next = kept.has(aim)
          ? undefined
          : this.#reach(current, { site, aim, start: current, kept, allowsErrors: false, seen: new Set() });
        if (!next || next === current) continue;
        aims.push({ id: aim, variables: next.differencesFrom(current), isBlock: false });
        for (const { now } of next.changesSince(current))
          for (const some of now.met) if (!done.has(some)) kept.add(some);
        current = next;
      }
      if (aims.length > 0) return { from, vars: current.vars, aims };
    }
    return undefined;
  }

  /** Edits the inputs one step at a time, until the aim is met and every error that this brings is mended. */
  #reach(current: Prediction, search: Search): Prediction | undefined {
    const { site, aim, start, kept, allowsErrors, seen } = search;
    const changes = current === start ? [] : current.changesSince(start);
    if (changes.some(({ old, now }) => [...old.met].some((some) => kept.has(some) && !now.met.has(some))))
      return undefined;
    const isMet = current.outcomes.get(site)?.met.has(aim);
    const broken = allowsErrors
      ? undefined
      : changes.find(({ old, now }) => now.errors.length > old.errors.length)?.site;
    if (isMet && !broken) return current;

    const need =
      (isMet ? undefined : current.inspect(site).open.get(aim)) ?? (broken && current.inspect(broken).errors.at(-1));
    const edited = Object.fromEntries(current.differencesFrom(start).map((name) => [name, current.vars[name]]));
    let ways = 0;
    for (const vars of need ? this.#waysToMeet(need, current, site.resource === aim) : []) {
      const key = JSON.stringify({ ...edited, ...vars });
      if (seen.has(key)) continue;
      if (++ways > MOST_WAYS || seen.size >= MOST_TRIES[site.resource === aim ? 'resource' : 'other']) break;
      seen.add(key);
      const found = this.#reach(current.with(vars), search);
      if (found) return found;
    }
    return undefined;
  }

  /** A provider is likelier to accept an example's value. The least value is likelier to find a missing check for null. */
  *#waysToMeet(need: Need, { vars }: Prediction, prefersExamples: boolean): Generator<JsonObject> {
    for (const { variable, path, goal } of workBack(need)) {
      const { name, type, fallback } = this.#free.get(variable) ?? {};
      if (name === undefined || type === undefined) continue;
      const values = { ...this.#subject.given, ...vars } as JsonObject;
      const value = (Object.hasOwn(values, name) ? values[name] : fallback && constantOf(fallback)) ?? null;
      const example = this.#examples
        .map((some) => some.vars[name])
        .find((some) => some !== undefined && isFilled(some));
      if (prefersExamples && example !== undefined && path.length === 0 && meets(example, goal))
        yield { [name]: example };
      const edited: Json | undefined = editValue({ name, type, value }, path, goal, this.#style);
      if (edited !== undefined && JSON.stringify(edited) !== JSON.stringify(value)) yield { [name]: edited };
    }
  }
}

function isOn({ outcomes }: Prediction, site: Site): boolean {
  return site.resource !== undefined && (outcomes.get(site)?.met.has(site.resource) ?? false);
}
