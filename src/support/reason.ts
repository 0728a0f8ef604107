export const REASON_CODES = [
  /** No source has the release, or the selector matched none. The only code that --allow-missing excuses. */
  'unavailable',
  'provider-unavailable',
  'module-unavailable',
  /** A source has the file, but fetching it failed. */
  'download',
  /** A bad signature or checksum. */
  'verification',
  'needs-input',
  /** The error may come from an inferred schema. */
  'inference',
  'mock-fault',
  /** The module may read something that the sandbox hid. */
  'sandbox',
  /** An apply or a test could not be kept from acting for real, so it did not run. */
  'unsafe',
  /** The plan after apply differs from the mocked state, with the same arguments. */
  'faked-state',
  /** An upgrade rests on how a provider plans, and that plan was ours. */
  'faked-plan',
  /** The version that an upgrade starts from fails by itself. */
  'old-side',
  'timeout',
  'interrupted',
  /** Left out by --fail-fast. */
  'skipped',
  /** The machine: a full disk, a read-only cache, a process killed from outside. */
  'system',
  /** For `not-applicable`: the release and the provider share no plugin protocol. */
  'protocol',
  'internal',
] as const;

export type ReasonCode = (typeof REASON_CODES)[number];
