import type { Finding } from '../../model/report.js';
import type { FindingKind } from './finding.js';
import { findMockedProviders, findUnmetExpects } from './in-cells.js';
import { findEmptyPlans, findLowCoverage } from './in-coverage.js';
import { findBroken, findFlaky, findTooLoose, findUnsettled } from './in-failures.js';
import { findEmptyPins, findHazardousProposal, findMalformedPins, findRejectedProposal } from './in-pins.js';

export const FINDINGS: Readonly<Record<Finding['kind'], FindingKind>> = {
  'missing-shard': { severity: 'error', isIncomplete: true },
  'malformed-pin': { severity: 'error', headline: 'a pin is malformed', find: findMalformedPins },
  'empty-pin': { severity: 'error', headline: 'a pin admits nothing', find: findEmptyPins },
  'too-loose': {
    severity: 'error',
    headline: 'a pin admits a release that fails',
    isOnFailure: true,
    find: findTooLoose,
  },
  broken: {
    severity: 'error',
    headline: 'a scenario fails on everything that was run; no pin is blamed',
    isOnFailure: true,
    find: findBroken,
  },
  flaky: {
    severity: 'error',
    headline: 'a failure is flaky, as it does not happen on every run',
    isOnFailure: true,
    find: findFlaky,
  },
  unsettled: {
    severity: 'error',
    headline: 'a failure may come from the release or from a provider; no pin is blamed',
    isOnFailure: true,
    find: findUnsettled,
  },
  'unmet-expect': {
    severity: 'error',
    headline: 'an expected failure did not happen as written',
    find: findUnmetExpects,
  },
  'proposal-excludes-passes': {
    severity: 'error',
    headline: 'the proposed pin excludes every release that passes',
    find: findRejectedProposal,
  },
  'proposal-reaches-hazard': {
    severity: 'error',
    headline: 'the proposed pin reaches into a hazard',
    find: findHazardousProposal,
  },
  'low-coverage': { severity: 'error', headline: 'coverage is below the minimum', find: findLowCoverage },
  'no-resources': { severity: 'error', isIncomplete: true, find: findEmptyPlans },
  'provider-not-exercised': { severity: 'warning', find: findMockedProviders },
  'provider-differs': { severity: 'warning' },
};
