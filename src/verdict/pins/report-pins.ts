import type { Cell } from '../../model/cell.js';
import type { Observations, PinReport } from '../../model/report.js';
import type { FolderPin, ScenarioInfo } from '../../model/scenario.js';
import { effectivePins } from '../../pins/allows.js';
import { explainMalformed } from '../../pins/explain-malformed.js';
import { isTofuPin } from '../../pins/pin.js';
import { type PinEvidence, type Suggestion, suggestConstraint } from '../../pins/suggest.js';
import { remember, uniqueBy } from '../../support/collections.js';
import { pinRulesOf } from '../../terraform/capabilities.js';
import { isTool } from '../../versions/version.js';
import { isUntestedScenario, scenariosUsing } from '../coverage.js';
import { hazardsOf } from '../hazards.js';
import { findCaps, findReaches, hazardsWithin, type Reach } from './caps.js';
import type { FolderEvidence } from './gather.js';
import { gatherEvidence } from './gather.js';
import { type JudgedPin, judgePin } from './judge.js';
import { isSearched, passesNearMinimum, withoutGuessedMinimum } from './minimum.js';
import { describeCaps, describeEvidence, describePin } from './notes.js';
import { adviseTofu } from './tofu.js';

const NO_SUGGESTION: Suggestion = { constraint: null, notRun: [], alternatives: [] };

export function reportPins(
  observations: Observations,
  cellsByScenario: ReadonlyMap<string, readonly Cell[]>,
): PinReport[] {
  // Many folders share their pin and their results, and a suggestion walks the whole release list.
  const suggestions = new Map<string, Suggestion>();
  const forTerraform = new Map<string, string | null>();
  const cellsOf = ({ name }: ScenarioInfo): readonly Cell[] => cellsByScenario.get(name) ?? [];
  const hazards = uniqueBy(
    observations.scenarios.flatMap((scenario) => hazardsOf(scenario, cellsOf(scenario))),
    ({ id, tool, affects, file }) => `${id} ${tool} ${affects} ${file}`,
  );
  const reaches = observations.scenarios.flatMap((scenario) => findReaches(scenario, cellsOf(scenario), observations));
  return gatherEvidence(observations.scenarios, cellsByScenario, observations.settings).map((evidence) => {
    const { dir, subject } = evidence;
    const releases = Object.hasOwn(observations.releases, subject) ? (observations.releases[subject] ?? []) : [];
    const judged = judgePin(evidence, observations);
    const caps = findCaps(judged, hazards, releases);
    const unsafe = new Set([...caps.lacking, ...caps.capped, ...judged.unexplained]);
    const tofu = subject === 'tofu' ? adviseTofu(judged, forTerraform.get(dir) ?? null, unsafe) : undefined;
    const fullyListed = isTool(subject) || (observations.fullyListed?.includes(subject) ?? false);
    const lastReleases = Object.entries(observations.lastReleases ?? {}).find(([name]) => name === subject)?.[1] ?? [];
    const question = { ...questionOf(judged), fullyListed, lastReleases, lacking: caps.lacking, capped: caps.capped };
    // Changing a pin would hide a failure that it is not known to cause.
    const unsettled = judged.unexplained.filter(judged.allows);
    const standing = standingOf(judged, caps.lacking, unsafe, reaches, evidence, releases);
    // A failure counts whatever was planned, but passes that planned nothing support no pin.
    const restsOnNothing =
      standing !== 'too-loose' &&
      scenariosUsing(dir, observations.scenarios).every((some) => isUntestedScenario(some, cellsOf(some)));
    const best =
      tofu?.needsPin === false || unsettled.length > 0 || restsOnNothing
        ? NO_SUGGESTION
        : remember(suggestions, JSON.stringify(question), () => suggestConstraint({ ...question, releases }));
    const gap = best.gap && !isSearched(best.gap, evidence, observations) ? best.gap : undefined;
    const suggestion = gap ? NO_SUGGESTION : withoutGuessedMinimum(best, judged, evidence, observations);
    if (subject === 'terraform') forTerraform.set(dir, suggestion.constraint);
    // Terraform's report has already explained the pins that both tools read.
    const explained = tofu && forTerraform.has(dir) && !judged.pins.some(isTofuPin);
    return {
      dir,
      subject,
      declared: judged.pins.map(({ constraint, file, line, block }) => ({
        constraint,
        file,
        line,
        ...(block && { block }),
      })),
      suggested: suggestion.constraint,
      ...(gap && { gap }),
      notRun: suggestion.notRun,
      standing: restsOnNothing && standing !== 'invalid' && standing !== 'no-pin' ? 'no-evidence' : standing,
      alternatives: suggestion.alternatives,
      notes: [
        ...(explained ? [] : describePin(judged, releases)),
        ...(restsOnNothing ? ['No run planned a resource, so no pin is verified.'] : []),
        ...(tofu?.notes ?? []),
        ...describeEvidence(judged, { ...suggestion, gap }, unsettled),
        ...(tofu?.needsPin === false ? [] : describeCaps(judged, caps, suggestion)),
      ],
    };
  });
}

/** A pass that is unsafe to allow is no reason to loosen a pin, and a proposal that reaches a hazard is not verified. */
function standingOf(
  judged: JudgedPin,
  lacking: readonly string[],
  unsafe: ReadonlySet<string>,
  reaches: readonly Reach[],
  evidence: FolderEvidence,
  releases: readonly string[],
): PinReport['standing'] {
  const { dir, subject, folders, standing, passes, excludedPasses } = judged;
  if (standing === 'invalid' || standing === 'no-pin') return standing;
  if (hazardsWithin(reaches, folders, dir).some(({ reachedOn }) => reachedOn === subject)) return 'too-loose';
  if (standing === 'too-loose' || standing === 'no-evidence' || !excludedPasses.every((version) => unsafe.has(version)))
    return standing;
  const sound = passes.filter((version) => !excludedPasses.includes(version) && !lacking.includes(version));
  if (sound.length === 0) return 'no-evidence';
  return passesNearMinimum(sound, judged, evidence, releases) ? 'backed' : 'partly-backed';
}

function questionOf(judged: JudgedPin): Omit<PinEvidence, 'releases'> {
  const { dir, subject, folders, readers, passes, masked } = judged;
  const oldest = readers[0];
  const newest = readers.at(-1);
  const wellFormed = (pins: readonly FolderPin[]): string[] =>
    pins.map((pin) => pin.constraint).filter((constraint) => explainMalformed(constraint, subject) === undefined);
  const declared = wellFormed(
    (newest ? effectivePins(folders, dir, subject, newest) : []).filter((pin) => subject !== 'tofu' || isTofuPin(pin)),
  );
  // Where the two dialects differ, the older allows more.
  const dialect = isTool(subject) || !oldest ? 'classic' : pinRulesOf(oldest).providerDialect;
  const failures = [...judged.failures, ...judged.unexplained];
  return { subject, passes, failures, masked, declared, inherited: wellFormed(judged.pins), dialect };
}
