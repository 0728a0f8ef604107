import type { Tool } from '../../versions/version.js';

export const PUBLIC_REGISTRIES: Readonly<Record<Tool, string>> = {
  terraform: 'registry.terraform.io',
  tofu: 'registry.opentofu.org',
};

export function isPublicRegistry(host: string): boolean {
  return Object.values(PUBLIC_REGISTRIES).includes(host);
}

/** A private registry may answer 404 where it wants a token. */
export function hintAtToken(host: string): string {
  return `is TF_TOKEN_${host.replaceAll('-', '__').replaceAll('.', '_')} set and valid, or did you run "terraform login"?`;
}
