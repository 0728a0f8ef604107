import { join } from 'node:path';
import { withNetrcLogin } from '../../install/http/netrc.js';
import { type HttpClient, showStatus, showUrl } from '../../install/http/types.js';
import type { CatalogOptions } from '../../install/types.js';
import { splitSource } from '../../support/module-address.js';
import { unpack } from './files.js';
import type { FileLocation } from './location.js';
import { redact, Unavailable } from './outcome.js';
import type { Origin, Work } from './store.js';

export async function downloadArchive(location: FileLocation, http: HttpClient, work: Work): Promise<Origin> {
  const file = join(work.scratch, 'archive');
  const url = await withNetrcLogin(location.address, work.env);
  const reply = await http.download(url, file, { label: `module ${redact(showUrl(url))}` });
  if (reply.status !== 200) throw new Unavailable(showStatus(reply));
  return unpack(file, location, work);
}

/** The source that a page names in its `X-Terraform-Get` header or its `terraform-get` meta tag. */
export async function readPointer(address: string, http: HttpClient, { env }: CatalogOptions): Promise<string> {
  const url = await withNetrcLogin(address, env);
  url.search += `${url.search === '' ? '' : '&'}terraform-get=1`;
  const reply = await http.get(url);
  if (reply.status < 200 || reply.status > 299) throw new Unavailable(showStatus(reply));
  const source = reply.headers['x-terraform-get']?.toString() || findMetaSource(reply.body.toString());
  if (!source) throw new Unavailable(`${showUrl(url)} is not named like an archive, and names no module source`);
  return resolveSource(source, reply.url);
}

/** A server may name a source relative to its own URL. */
export function resolveSource(source: string, from: URL): string {
  if (!/^\.{0,2}\//.test(source)) return source;
  if (source.startsWith('//')) return from.protocol + source;
  const { base, subdir, query } = splitSource(source);
  return `${new URL(base, from).href}${subdir && `//${subdir}`}${query}`;
}

function findMetaSource(html: string): string | undefined {
  for (const [tag] of html.matchAll(/<meta\s[^<>]*>/gi)) {
    const attribute = (name: string): string | undefined =>
      new RegExp(`\\s${name}\\s*=\\s*(?:"([^"]*)"|'([^']*)'|([^\\s>]+))`, 'i').exec(tag)?.slice(1).join('');
    if (attribute('name') === 'terraform-get') return attribute('content')?.replaceAll('&amp;', '&');
  }
  return undefined;
}
