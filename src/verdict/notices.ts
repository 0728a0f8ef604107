import type { MockFacts, PhaseRecord } from '../model/record.js';

/** A notice for each thing that a real provider could not do offline, and for each provisioner that was left out. */
export function describeFallbacks({ providers, skippedProvisioners }: PhaseRecord): string[] {
  return [
    ...providers.flatMap(({ name, version, hasProfile, mock }) =>
      // Without a profile, a mocked plan is the usual case, and the report lists it among what was not tested.
      (mock?.fallbacks ?? [])
        .filter(({ type }) => hasProfile || type === 'provider')
        .map((some) => describeFallback(`${name} ${version}`, some)),
    ),
    ...skippedProvisioners.map(({ file, line, why }) => `${file}:${line}: This provisioner is skipped, as ${why}.`),
  ];
}

function describeFallback(provider: string, { type, why }: MockFacts['fallbacks'][number]): string {
  if (type === null) return `${provider} cannot be configured offline, so its plans are mocked: ${why}.`;
  if (type === 'provider') return `${provider} did not check the module's provider block: ${why}.`;
  return `${type} is mocked on ${provider}: ${why}.`;
}
