import { basename } from 'node:path';
import type { Environment } from '../../support/environment.js';
import { UsageError } from '../../support/errors.js';
import { isJsonObject } from '../../support/json.js';
import type { Tool } from '../../versions/version.js';
import { jsonOf } from '../http/body.js';
import { runnablePlatforms } from '../platform.js';
import { isReleaseNumber, type Offer } from '../source.js';

/** Where one tool's releases are published, and under what names. Each list of URLs is tried in order. */
export interface Site {
  readonly lists: readonly { readonly url: string; parse(body: Buffer): Offer | undefined }[];
  /** A release's folder, with a final slash. */
  folders(version: string): string[];
  readonly signatureSuffixes: readonly string[];
  /** Where the publisher's key is, when it is not bundled. */
  readonly keyUrls: readonly string[];
}

const TOFU_KEY_URL = 'https://get.opentofu.org/opentofu.asc';

export function siteOf(tool: Tool, env: Environment): Site {
  return tool === 'terraform' ? terraformSite(env) : tofuSite(env);
}

function terraformSite(env: Environment): Site {
  const root =
    mirrorIn(env, 'TFMATRIX_TERRAFORM_MIRROR') ?? mirrorIn(env, 'TFENV_REMOTE') ?? 'https://releases.hashicorp.com';
  // A root that ends in /terraform is the product's folder, or else a repository that happens to have that name.
  const bases = [...(new URL(root).pathname.endsWith('/terraform') ? [root] : []), `${root}/terraform`];
  return {
    lists: bases.flatMap((base) => [
      { url: `${base}/index.json`, parse: parseTerraformIndex },
      { url: `${base}/`, parse: parseFolderListing },
    ]),
    folders: (version) => bases.map((base) => `${base}/${version}/`),
    // The plain .sig of a release from before April 2021 was made with the revoked key.
    signatureSuffixes: ['.72D7468F.sig', '.sig'],
    keyUrls: [],
  };
}

function tofuSite(env: Environment): Site {
  const mirror = mirrorIn(env, 'TFMATRIX_TOFU_MIRROR');
  return {
    lists: [
      { url: `${mirror ?? 'https://get.opentofu.org/tofu'}/api.json`, parse: parseTofuIndex },
      ...(mirror ? [{ url: `${mirror}/`, parse: parseFolderListing }] : []),
    ],
    folders: (version) => [`${mirror ?? 'https://github.com/opentofu/opentofu/releases/download'}/v${version}/`],
    // OpenTofu's .sig is a cosign signature.
    signatureSuffixes: ['.gpgsig'],
    keyUrls: [...(mirror ? [`${mirror}/opentofu.asc`] : []), TOFU_KEY_URL],
  };
}

function mirrorIn(env: Environment, name: string): string | undefined {
  const text = env[name]?.trim();
  if (!text) return undefined;
  if (/^https?:\/\/[^?#]+$/i.test(text) && URL.canParse(text)) return text.replace(/\/+$/, '');
  throw new UsageError(
    `${name} must be an http or https URL with no query, such as https://mirror.example.com/releases`,
  );
}

/** The archives among a release's files that this machine can run, best first. */
export function pickArchives(tool: Tool, version: string, files: Iterable<string>, platform?: string): string[] {
  const names = new Set(files);
  const stem = `${tool}_${version}_`;
  // Two alphas of 0.12.0 have their prefix twice.
  return runnablePlatforms(platform)
    .flatMap((build) => [`${stem}${build}.zip`, `${stem}${build}.tar.gz`, `${stem}${stem}${build}.zip`])
    .filter((name) => names.has(name));
}

/** A release whose files are not listed is taken to have a build for this machine. */
function toOffer(tool: Tool, releases: readonly (readonly [unknown, unknown[] | undefined])[]): Offer | undefined {
  const released: string[] = [];
  const obtainable: string[] = [];
  for (const [version, files] of releases) {
    if (!isReleaseNumber(version)) continue;
    released.push(version);
    if (!files || pickArchives(tool, version, files.map(String)).length > 0) obtainable.push(version);
  }
  return released.length > 0 ? { released, obtainable } : undefined;
}

function parseTerraformIndex(body: Buffer): Offer | undefined {
  const index = jsonOf({ body });
  if (!isJsonObject(index) || !isJsonObject(index.versions)) return undefined;
  const filesOf = (release: unknown): unknown[] | undefined =>
    isJsonObject(release) && Array.isArray(release.builds)
      ? release.builds.filter(isJsonObject).map((build) => build.filename)
      : undefined;
  return toOffer(
    'terraform',
    Object.entries(index.versions).map(([version, release]) => [version, filesOf(release)]),
  );
}

function parseTofuIndex(body: Buffer): Offer | undefined {
  const index = jsonOf({ body });
  if (!isJsonObject(index) || !Array.isArray(index.versions)) return undefined;
  return toOffer(
    'tofu',
    index.versions.filter(isJsonObject).map(({ id, files }) => [id, Array.isArray(files) ? files : undefined]),
  );
}

/** A web server's page of links to folders, which is all that a mirror made for tfenv need have. */
function parseFolderListing(body: Buffer): Offer | undefined {
  const links = [...body.toString().matchAll(/href=["']?([^"'\s>]+)/gi)];
  const folders = links.map(([, link = '']) => basename(link.replace(/\/index\.html$/, '')));
  const released = folders.map((name) => name.replace(/^v/, '')).filter(isReleaseNumber);
  return released.length > 0 ? { released, obtainable: released } : undefined;
}
