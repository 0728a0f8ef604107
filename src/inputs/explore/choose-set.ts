import type { ScenarioView } from '../../execution/job.js';
import type { Aim, ExploredSoFar, InputSet } from '../../model/exploration.js';
import { findMisfit } from '../../providers/mock/rules.js';
import { remember } from '../../support/collections.js';
import { sha256 } from '../../support/hash.js';
import type { JsonObject } from '../../support/json.js';
import { type Caller, listCallers } from '../callers.js';
import { complete } from '../first-values.js';
import { formatFor, listArguments, PLAIN_TEXT } from './arguments.js';
import { Prediction } from './prediction.js';
import type { Need } from './scope.js';
import type { Site } from './sites.js';
import { Subject } from './subject.js';
import { equalTo, isFilled, meets, partAt, type Value } from './value.js';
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
  /** The resource blocks that have to stay off. */
  readonly avoided: readonly string[];
  /** Whether errors that we predict are left for a run to settle. */
  readonly allowsErrors: boolean;
  readonly seen: Set<string>;
}

interface Chosen extends Omit<InputSet, 'vars'> {
  readonly prediction: Prediction;
}

/** Chooses sets of inputs for one module, by predicting what each would switch on. It runs nothing. */
export class SetChooser {
  readonly #subject: Subject;
  /** What each example and test passes. */
  readonly #examples: readonly JsonObject[];
  readonly #predictions = new Map<string, Prediction>();

  static async create(view: ScenarioView, seed: number, fixed: readonly string[]): Promise<SetChooser> {
    return new SetChooser(view, seed, fixed, await listCallers(view.tree.root));
  }

  private constructor(view: ScenarioView, seed: number, fixed: readonly string[], callers: readonly Caller[]) {
    this.#subject = new Subject(view, seed, fixed);
    const { free, style } = this.#subject;
    this.#examples = callers.map(({ values }) => {
      const vars = [...free.values()].flatMap(({ name, type }) => {
        if (!Object.hasOwn(values, name)) return [];
        const written = view.inputs.sensitiveVariables.includes(name) ? undefined : values[name];
        const value = complete(written, name, type, style);
        return findMisfit(value, type, name) === undefined ? [[name, value]] : [];
      });
      return Object.fromEntries(vars);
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
    const chosen = {
      blocks: () => this.#chooseForBlocks(working, soFar, false) ?? this.#chooseForBlocks(working, soFar, true),
      values: () => this.#chooseForValues(working, soFar),
      off: () => this.#chooseForOff(working, soFar),
    }[soFar.goal]();
    if (!chosen) return undefined;
    const { from, prediction, aims } = chosen;
    return { from, aims, vars: this.#fitToArguments(prediction, working[from] as Prediction) };
  }

  /**
   * Switches on as many unplanned resources as go together. It adds to the scenario's own inputs or to the newest set,
   * whose values are known to be accepted.
   */
  #chooseForBlocks(working: readonly Prediction[], soFar: ExploredSoFar, allowsErrors: boolean): Chosen | undefined {
    const { planned, spent, avoided } = soFar;
    const done = new Set([...planned, ...spent]);
    const due = this.#subject.sites.filter(({ resource }) => resource !== undefined && !done.has(resource));
    if (due.length === 0) return undefined;
    const sets = [...new Set([working.length - 1, 0])].map((from) => {
      const foundation = working[from] as Prediction;
      // What we predict to be on already, and no plan has had, depends on something that we cannot predict.
      const isNew = (prediction: Prediction, site: Site): boolean =>
        prediction.isOn(site) && prediction.outcomes.get(site) !== foundation.outcomes.get(site);
      const example = this.#chooseExample(foundation, due, soFar);
      let prediction = example?.prediction ?? foundation;
      const aims: Aim[] = [];
      const kept = new Set<string>();
      for (const site of due.toSorted((a, b) => Number(isNew(prediction, b)) - Number(isNew(prediction, a)))) {
        const aim = site.resource as string;
        const search = { site, aim, start: prediction, kept, avoided, allowsErrors, seen: new Set<string>() };
        const next = kept.has(aim) ? undefined : this.#reach(prediction, search);
        if (!next || !isNew(next, site)) continue;
        aims.push({ id: aim, variables: next.differencesFrom(prediction), isBlock: true });
        kept.add(aim);
        prediction = next;
      }
      return { from, prediction, aims: [...aims, ...(example ? [example.aim] : [])], count: kept.size };
    });
    return sets.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count)[0];
  }

  /** The example that switches on the most. Each is tried once. */
  #chooseExample(
    foundation: Prediction,
    due: readonly Site[],
    { spent, avoided }: ExploredSoFar,
  ): { prediction: Prediction; aim: Aim } | undefined {
    const candidates = this.#examples.flatMap((vars, index) => {
      const aim = { id: `example ${index}`, variables: Object.keys(vars) };
      if (spent.includes(aim.id)) return [];
      const prediction = foundation.with(vars);
      const score = due.filter((site) => prediction.isOn(site) && !foundation.isOn(site)).length;
      return score > 0 && !prediction.resources.some((id) => avoided.includes(id)) ? { prediction, aim, score } : [];
    });
    return candidates.sort((a, b) => b.score - a.score)[0];
  }

  /**
   * Packs outcomes that no set has had into the working set that has the most of them within sight. Whatever an edit
   * brings about for the first time is kept, so an object is run with its least value before its attributes are set.
   */
  #chooseForValues(working: readonly Prediction[], { spent, avoided }: ExploredSoFar): Chosen | undefined {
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
      const kept = new Set(prediction.resources);
      for (const { site, aim } of due.sort((a, b) => Number(a.isNull) - Number(b.isNull))) {
        const next = kept.has(aim)
          ? undefined
          : this.#reach(current, { site, aim, start: current, kept, avoided, allowsErrors: false, seen: new Set() });
        if (!next || next === current) continue;
        aims.push({ id: aim, variables: next.differencesFrom(current) });
        for (const { now } of next.changesSince(current))
          for (const some of now.met) if (!done.has(some)) kept.add(some);
        current = next;
      }
      if (aims.length > 0) return { from, prediction: current, aims };
    }
    return undefined;
  }

  /** Switches off a block in the set that has the most resources, so that whatever refers to it is likely to stay on. */
  #chooseForOff(working: readonly Prediction[], { toSwitchOff = [], spent }: ExploredSoFar): Chosen | undefined {
    const fullest = working.toSorted((a, b) => b.resources.length - a.resources.length);
    const candidates = this.#subject.sites
      .filter(({ name }) => toSwitchOff.some((address) => `.${name}`.endsWith(`.${address}`)))
      .flatMap((site) => {
        const foundation = fullest.find(({ outcomes }) => outcomes.get(site)?.off);
        const need = foundation?.inspect(site).off;
        if (!foundation || !need) return [];
        const from = working.indexOf(foundation);
        return [...this.#waysToMeet(need, foundation, false)].slice(0, MOST_WAYS).flatMap((vars) => {
          const aim = { id: `off ${sha256(JSON.stringify([from, vars]))}`, variables: Object.keys(vars) };
          const prediction = spent.includes(aim.id) ? undefined : foundation.with(vars);
          return prediction && !prediction.outcomes.get(site)?.off ? { from, prediction, aims: [aim] } : [];
        });
      });
    return candidates.sort((a, b) => b.prediction.resources.length - a.prediction.resources.length)[0];
  }

  /** Edits the inputs one step at a time, until the aim is met and every error that this brings is mended. */
  #reach(current: Prediction, search: Search): Prediction | undefined {
    const { site, aim, start, kept, avoided, allowsErrors, seen } = search;
    const changes = current === start ? [] : current.changesSince(start);
    if (changes.some(({ old, now }) => [...old.met].some((some) => kept.has(some) && !now.met.has(some))))
      return undefined;
    if (changes.some(({ site: other }) => current.isOn(other) && avoided.includes(other.resource ?? '')))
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
    for (const edit of workBack(need)) {
      const { variable, path, goal } = edit;
      const example = this.#examples.map((some) => some[variable]).find((some) => some !== undefined && isFilled(some));
      if (prefersExamples && example !== undefined && path.length === 0 && meets(example, goal))
        yield { [variable]: example };
      const edited = this.#subject.edit(vars, edit);
      if (edited !== undefined) yield { [variable]: edited };
    }
  }

  /** A value was generated by its variable's name. The argument that it ends up in often says more of its format. */
  #fitToArguments(prediction: Prediction, foundation: Prediction): JsonObject {
    const sites = prediction.changesSince(foundation).flatMap(({ site }) => (prediction.isOn(site) ? site : []));
    const fitted = new Set<Value | undefined>();
    let current = prediction;
    for (const argument of listArguments(this.#subject, sites, prediction.vars)) {
      const { node, scope, path, value } = argument;
      const format = typeof value === 'string' && !fitted.has(value) ? formatFor(argument, this.#subject) : undefined;
      const isArn = (text: unknown): boolean => String(text).startsWith('arn:');
      if (
        !format ||
        !(PLAIN_TEXT.test(String(value)) || (/_arns?$/.test(argument.name) && isArn(format) && !isArn(value)))
      )
        continue;
      const [edit] = workBack({ node, scope, path, goal: equalTo(format) });
      const old = edit && partAt(foundation.vars, [edit.variable, ...edit.path]);
      const edited =
        edit && edit.variable in current.vars && old !== value ? this.#subject.edit(current.vars, edit) : undefined;
      const next = edit && edited !== undefined ? current.with({ [edit.variable]: edited }) : undefined;
      const isWorse = next
        ?.changesSince(current)
        .some(({ old: was, now }) => now.errors.length > was.errors.length || now.met.size < was.met.size);
      fitted.add(value);
      if (next && !isWorse) current = next;
    }
    return current.vars;
  }
}
