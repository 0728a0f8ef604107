import type { Profile } from '../../config/matrix.js';

/** The entries of `applies` for some types of one provider, which are written without its name. */
const applied = (
  dependsOn: 'chance' | 'clock' | 'plain',
  provider: string,
  types: string,
): NonNullable<Profile['applies']> =>
  Object.fromEntries(types.split(' ').map((type) => [`${provider}_${type}`, dependsOn]));

/**
 * The providers that need no configuration. `local_command` runs a program, `tls_certificate` dials out, `time_sleep`
 * waits, and `template_dir` writes files of any name.
 */
export const UTILITY_PROFILES: Readonly<Record<string, Partial<Profile>>> = {
  archive: {
    files: { 'data.archive_file': ['output_path'], archive_file: ['output_path'] },
    applies: applied('plain', 'archive', 'file'),
  },
  cloudinit: { forward: ['data.cloudinit_config'], applies: applied('plain', 'cloudinit', 'config') },
  local: {
    files: {
      'data.local_file': [],
      'data.local_sensitive_file': [],
      'function.direxists': [],
      local_file: ['filename'],
      local_sensitive_file: ['filename'],
    },
    applies: applied('plain', 'local', 'file sensitive_file'),
  },
  null: { forward: ['data.null_data_source'] },
  random: {
    forward: ['ephemeral.random_password', 'ephemeral.random_bytes'],
    applies: applied('chance', 'random', 'bytes id integer password pet shuffle string uuid uuid4 uuid7'),
  },
  template: {
    forward: ['data.template_cloudinit_config'],
    files: { 'data.template_file': [], template_file: [] },
    applies: applied('plain', 'template', 'file cloudinit_config'),
  },
  time: { applies: applied('clock', 'time', 'offset rotating static') },
  tls: {
    forward: ['data.tls_public_key', 'ephemeral.tls_private_key', 'ephemeral.tls_public_key'],
    applies: {
      ...applied('chance', 'tls', 'private_key cert_request'),
      ...applied('clock', 'tls', 'self_signed_cert locally_signed_cert'),
    },
  },
};

/** Whether two applies of a type may give different values. */
export function isVolatileType(type: string): boolean {
  return Object.values(UTILITY_PROFILES).some(({ applies }) => (applies?.[type] ?? 'plain') !== 'plain');
}
