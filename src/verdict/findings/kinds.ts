import type { Finding } from '../../model/report.js';
import type { FindingKind } from './finding.js';
import { findMockedProviders, findUnmetExpects } from './in-cells.js';
import { findEmptyPlans, findLowCoverage } from './in-coverage.js';
import { findBroken, findFlaky, findTooLoose, findUnsettled } from './in-failures.js';
import { findEmptyPins, findHazardousProposal, findMalformedPins, findRejectedProposal } from './in-pins.js';

export const FINDINGS: Readonly<Record<Finding['kind'], FindingKind>> = {
  'missing-shard': { severity: 'error', isIncomplete: true },
  'malformed-pin': { severity: 'error', headline: 'a pin is malformed', find: findMalformedPins },
  'empty-pin': { severity: 'error', headline: 'a pin allows no version', find: findEmptyPins },
  'too-loose': {
    severity: 'error',
    headline: 'a pin allows a version that fails',
    isOnFailure: true,
    find: findTooLoose,
  },
  broken: {
    severity: 'error',
    headline: 'the code fails on every version that was tried',
    isOnFailure: true,
    find: findBroken,
  },
  flaky: {
    severity: 'error',
    headline: 'a failure is flaky: it does not happen on every run',
    isOnFailure: true,
    find: findFlaky,
  },
  unsettled: {
    severity: 'error',
    headline: 'a run fails, and either the release or a provider may be the cause',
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
    headline: 'the proposed pin allows releases on which the code has a hazard',
    find: findHazardousProposal,
  },
  'low-coverage': { severity: 'error', headline: 'coverage is below the minimum', find: findLowCoverage },
  'version-file-excluded': { severity: 'error', headline: 'a version file names a release that the pin excludes' },
  'no-resources': { severity: 'error', isIncomplete: true, find: findEmptyPlans },
  'provider-not-exercised': { severity: 'warning', find: findMockedProviders },
  'provider-differs': { severity: 'warning' },
};
