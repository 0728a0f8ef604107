import type { JsonObject } from '../../support/json.js';
import type { ModuleScope } from './scope.js';
import { inspectSite, type Outcome, type Site } from './sites.js';
import type { Subject } from './subject.js';
import { isSame } from './value.js';

/** What each site of a module would do with one set of inputs. */
export class Prediction {
  readonly vars: JsonObject;
  readonly outcomes: ReadonlyMap<Site, Outcome>;
  readonly #subject: Subject;
  readonly #scope: ModuleScope;

  /** A site that read none of the variables which differ from `before` keeps its outcome. */
  constructor(subject: Subject, vars: JsonObject, before?: Prediction) {
    this.vars = vars;
    this.#subject = subject;
    this.#scope = subject.scopeWith(vars);
    const changed = before ? this.differencesFrom(before) : [];
    this.outcomes = new Map(
      subject.sites.map((site) => {
        const old = before?.outcomes.get(site);
        return [site, old && !changed.some((name) => old.reads.has(name)) ? old : this.inspect(site)];
      }),
    );
  }

  with(vars: JsonObject): Prediction {
    return new Prediction(this.#subject, { ...this.vars, ...vars }, this);
  }

  /** The names of the variables that differ. */
  differencesFrom({ vars }: Prediction): string[] {
    return Object.keys({ ...vars, ...this.vars }).filter((name) => !isSame(vars[name], this.vars[name]));
  }

  /** An outcome that was kept has the needs of other inputs, so work back from this one. */
  inspect(site: Site): Outcome {
    return inspectSite(site, this.#scope);
  }

  /** The sites whose outcome is not the one in an earlier prediction, with both. */
  changesSince(before: Prediction): { site: Site; old: Outcome; now: Outcome }[] {
    return [...this.outcomes].flatMap(([site, now]) => {
      const old = before.outcomes.get(site) as Outcome;
      return old === now ? [] : { site, old, now };
    });
  }

  isOn(site: Site): boolean {
    return site.resource !== undefined && (this.outcomes.get(site)?.met.has(site.resource) ?? false);
  }

  /** The ids of the resource blocks that are on. */
  get resources(): string[] {
    return this.#subject.sites.flatMap((site) => (this.isOn(site) && site.resource) || []);
  }

  get met(): string[] {
    return [...this.outcomes.values()].flatMap(({ met }) => [...met]);
  }
}
