import { PLATFORM } from '../../src/install/platform.js';
import { sha256 } from '../../src/support/hash.js';
import { realProvider } from './binaries.js';
import { startFileServer } from './loopback.js';
import { archiveOf, createSigner, sumsOf } from './publishing.js';

/**
 * A loopback provider registry that serves real providers, signed with a throwaway key.
 * Write `cliConfig()` to a file and name it in TF_CLI_CONFIG_FILE. See `startFileServer` for the rest.
 */
export async function startProviderRegistry(tls = undefined, ownSigner = undefined) {
  const [server, signer] = await Promise.all([startFileServer(tls), ownSigner ?? createSigner()]);
  server.files.set('/.well-known/terraform.json', JSON.stringify({ 'providers.v1': '/v1/providers/' }));

  /** Publishes a version, and returns the paths of its files. `fields` replaces parts of the registry's answer, and `build` is the version whose executable it holds. */
  async function add(
    type,
    version,
    { namespace = 'hashicorp', protocols = ['5.0'], fields = {}, build = version } = {},
  ) {
    const content = await archiveOf((await realProvider(type, build)).path);
    const [os, arch] = PLATFORM.split('_');
    const base = `/v1/providers/${namespace}/${type}`;
    const filename = `terraform-provider-${type}_${version}_${PLATFORM}.zip`;
    const sums = `/files/${type}_${version}_SHA256SUMS`;
    const paths = { archive: `/files/${filename}`, sums, signature: `${sums}.sig` };
    const text = sumsOf({ [filename]: content });
    const { versions } = JSON.parse(server.files.get(`${base}/versions`) ?? '{"versions":[]}');
    const answer = {
      os,
      arch,
      filename,
      shasum: sha256(content),
      download_url: paths.archive,
      shasums_url: paths.sums,
      shasums_signature_url: paths.signature,
      signing_keys: { gpg_public_keys: [{ ascii_armor: signer.publicKey }] },
      ...fields,
    };
    server.files
      .set(paths.signature, await signer.sign(text))
      .set(paths.archive, content)
      .set(paths.sums, text)
      .set(`${base}/${version}/download/${os}/${arch}`, JSON.stringify(answer))
      .set(
        `${base}/versions`,
        JSON.stringify({ versions: [...versions, { version, protocols, platforms: [{ os, arch }] }] }),
      );
    return paths;
  }

  const cliConfig = (hosts = ['registry.terraform.io', 'registry.opentofu.org']) =>
    hosts
      .map((host) => `host "${host}" {\n  services = {\n    "providers.v1" = "${server.url}/v1/providers/"\n  }\n}\n`)
      .join('');
  return { ...server, add, cliConfig };
}
