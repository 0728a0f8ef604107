import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { realBinary, realProvider } from '../helpers/binaries.js';
import { cli } from '../helpers/cli.js';
import { sharedCacheDir, temporaryDir } from '../helpers/environment.js';
import { copyFault } from '../helpers/faults.js';
import { startServer } from '../helpers/loopback.js';
import { isAll } from '../helpers/sample.js';
import { chains, writeChain } from '../helpers/secret-chains.js';
import { writeTree } from '../helpers/tree.js';

const SECRET = 'Canary-Pw-2001';
const MARKED = 'variable "s" { sensitive = true }\n';
const NULL = ['--provider', 'null=3.2.3'];
/** How every base64gzip value starts. */
const GZIP = 'H4sI';

const filesIn = (dir) =>
  readdirSync(dir, { recursive: true })
    .map((path) => join(dir, path))
    .filter((path) => lstatSync(path).isFile());

/** Runs commands in a folder, with a cache of their own, and keeps all that they give. */
async function watch(cwd, moreEnv = {}) {
  await Promise.all([realBinary('terraform', '1.15.5'), realProvider('null', '3.2.3')]);
  const out = temporaryDir();
  const cache = temporaryDir();
  mkdirSync(join(cache, 'tfmatrix-v1'));
  for (const area of ['binaries', 'providers', 'lists'])
    symlinkSync(join(sharedCacheDir, 'tfmatrix-v1', area), join(cache, 'tfmatrix-v1', area));
  const env = { TFMATRIX_CACHE_DIR: cache, ...moreEnv };
  return {
    async run(...words) {
      const formats = ['json', 'junit', 'markdown', 'html'].flatMap((name) => [`--${name}`, join(out, name)]);
      // A shard's JSON holds its plans and what its provisioners would have done.
      const { stdout, stderr } = await cli(
        ['run', ...words, '--no-probes', '--shard', '1/1', '--verbose', ...formats],
        {
          cwd,
          env,
        },
      );
      writeTree({ printed: stdout + stderr }, out);
      return JSON.parse(readFileSync(join(out, 'json'), 'utf8'));
    },
    /** Posts the last run to a mock of GitHub. */
    async comment() {
      const github = await startServer(async (request, response) => {
        if (request.method === 'POST') writeTree({ comment: await readText(request) }, out);
        response.end('[]');
      });
      onTestFinished(github.close);
      const event = join(writeTree({ event: '{"pull_request":{"number":1}}' }), 'event');
      const more = {
        GITHUB_API_URL: github.url,
        GITHUB_TOKEN: 't0ken',
        GITHUB_REPOSITORY: 'a/b',
        GITHUB_EVENT_PATH: event,
      };
      await cli(['report', join(out, 'json'), '--comment', 'id', '--verbose'], { cwd, env: { ...env, ...more } });
      expect(existsSync(join(out, 'comment'))).toBe(true);
    },
    /** Gives the names of the packed files. */
    async bundle(...words) {
      const file = join(temporaryDir(), 'b.tgz');
      await cli(['repro', ...words, '--log', 'trace', '--bundle', file], {
        cwd,
        env: { ...env, TMPDIR: temporaryDir() },
      });
      return String(execFileSync('tar', ['-xvf', file], { cwd: out }));
    },
    /** Where any of these texts turned up: in a report, the comment, a bundle or the cache. */
    find(...texts) {
      const stored = ['results', 'schemas'].map((area) => join(cache, 'tfmatrix-v1', area)).filter(existsSync);
      return [out, ...stored].flatMap(filesIn).flatMap((path) => {
        const content = readFileSync(path, 'latin1');
        const places = texts.map((text) => content.indexOf(text)).filter((at) => at >= 0);
        return places.map((at) => `${path}: ${content.slice(Math.max(0, at - 150), at + 60)}`);
      });
    },
  };
}

const statuses = ({ cells }) => cells.map(({ status }) => status);
const valuesOf = ({ plans }) => Object.values(plans)[0].values;
const HIDDEN = { sensitive: expect.any(String) };

describe('the rows of faults/', () => {
  test('provisioner-leaks-sensitive', async () => {
    const { run, find } = await watch(copyFault('provisioner-leaks-sensitive'));
    const report = await run('.', '--terraform', '1.9.8,1.15.5', '--apply');
    expect(report.differences.flatMap(({ values }) => values.map(({ value }) => value))).toEqual([
      '(sensitive)',
      '(sensitive)',
    ]);
    expect(find(SECRET, btoa(`admin1:${SECRET}`).slice(10, 24), '--zone')).toEqual([]);
  });

  test('derived-secret-in-plan, in a command', async () => {
    const { run, find } = await watch(copyFault('derived-secret-in-plan'));
    const report = await run('command', '--apply', '--terraform', '1.15.5', ...NULL, '--var', `login=${SECRET}`);
    expect([valuesOf(report)['provisioner["command/main.tf:7"].runs[0]'], find(SECRET, GZIP)]).toEqual([HIDDEN, []]);
  });

  // conda-forge has no 0.14. The plans of 0.13 have no marks either, but its variables cannot be sensitive, so here an
  // output marks the value.
  test('derived-secret-in-plan, in a plan with no marks', async () => {
    const cwd = copyFault('derived-secret-in-plan');
    const code = readFileSync(join(cwd, 'attribute/main.tf'), 'utf8');
    const files = {
      'attribute/main.tf': `${code.replace('sensitive = true', '').replace('(var.login)', '(module.m.login)')}
module "m" {\n source = "./m"\n login = var.login\n}`,
      'attribute/m/main.tf': 'variable "login" {}\noutput "login" {\n value = var.login\n sensitive = true\n}',
    };
    const { run, find } = await watch(writeTree(files, cwd));
    const report = await run('attribute', '--terraform', '0.13.7', ...NULL, '--var', `login=${SECRET}`);
    expect([valuesOf(report)['null_resource.a.triggers.packed'], find(GZIP)]).toEqual([HIDDEN, []]);
  });

  test('a bundle packs no value from a variable file that does not parse', async () => {
    const files = {
      'terraform.tfvars': `s = "${SECRET}`,
      'bare.auto.tfvars': 's = Canary2',
      'block.auto.tfvars': 's "Canary3" {}',
      'wide.auto.tfvars': Buffer.from('s = "Canary4"', 'utf16le'),
      'latin.auto.tfvars': Buffer.from('s = "Canary5é"', 'latin1'),
      'heredoc.auto.tfvars': 'open = <<A\ns = "Canary9"\n',
      'prod.vars': 'open = "a" "Canary6"',
      'fine.auto.tfvars': '# s = "Canary7"\nmisspelt = "Canary8"\nopen = "kept-as-it-is"',
    };
    const { bundle, find } = await watch(writeTree({ 'main.tf': `${MARKED}variable "open" {}`, ...files }));
    const packed = await bundle('.', '1.15.5', '--var-file', 'prod.vars');
    expect(packed.match(/[^/]*vars$/gm)).toEqual(['fine.auto.tfvars']);
    expect([find('Canary'), find('kept-as-it-is').length]).toEqual([[], 1]);
  });
});

// 0.13 has no marks, so there the trace alone decides. It knows the secret as a connection's password.
const RELEASES = {
  '1.15.5': MARKED,
  '0.13.7':
    'variable "s" {}\nresource "null_resource" "login" {\n connection {\n host = "h"\n password = var.s\n }\n}\n',
};
const seeds = isAll ? [1, 2, 3, 4, 5, 6] : [1];

test.each(seeds.flatMap((seed) => Object.keys(RELEASES).map((release) => [seed, release])))(
  'no form of a secret gets out through random chains into provisioners, and other commands stay readable: seed %i on %s',
  async (seed, release) => {
    const drawn = fc.sample(chains, { seed, numRuns: isAll ? 8 : 4 });
    const secret = drawn.map((chain, index) => writeChain(chain, `secret${index}`, 'var.s', SECRET));
    const open = drawn.map((chain, index) => writeChain(chain, `open${index}`, 'var.open'));
    const cwd = writeTree({
      'main.tf': `${RELEASES[release]}variable "open" { default = "plain" }`,
      'terraform.tfvars': `s = "${SECRET}"`,
      ...Object.assign({}, ...[...secret, ...open].map(({ files }) => files)),
    });
    const { run, comment, bundle, find } = await watch(cwd);
    const report = await run('.', '--terraform', release, '--apply', ...NULL);
    await comment();
    await bundle('.', release, '--apply', ...NULL);

    expect(statuses(report)).toEqual(['pass']);
    const recordOf = (name) =>
      Object.entries(valuesOf(report)).find(([address]) => address.startsWith(`provisioner["${name}.tf:`))?.[1];
    expect(drawn.map((_, index) => [recordOf(`secret${index}`), recordOf(`open${index}`)])).toEqual(
      drawn.map((_, index) => [HIDDEN, { value: expect.stringContaining(`open${index}-got-`) }]),
    );
    expect(find(...secret.flatMap(({ forms }, index) => [...forms, `secret${index}-got-`]))).toEqual([]);
  },
);

test("Terraform's own mark hides a command whose secret the trace cannot see", async () => {
  const { run, find } = await watch(
    writeTree({
      'a.tpl': '${sensitive(upper("canary"))}',
      'main.tf':
        'resource "terraform_data" "a" {\n provisioner "local-exec" { command = templatefile("a.tpl", {}) }\n}',
    }),
  );
  const report = await run('.', '--terraform', '1.15.5', '--apply');
  expect([valuesOf(report)['provisioner["main.tf:2"].runs[0]'], find('CANARY')]).toEqual([HIDDEN, []]);
});

test('an error does not repeat an encoded secret, and a key or an output does not show one', async () => {
  const cwd = writeTree({
    'function/main.tf': `${MARKED}locals { l = nonsensitive(strrev(var.s)) }\noutput "o" { value = tonumber(local.l) }`,
    'provider/main.tf': `${MARKED}resource "local_file" "a" {\n filename = "x"\n content = "y"\n file_permission = strrev(var.s)\n}`,
    'upload/main.tf': `${MARKED}resource "terraform_data" "a" {\n connection { host = "h" }\n provisioner "file" {\n content = "x"\n destination = "$HOME/\${strrev(var.s)}/a"\n }\n}`,
    'plan/main.tf': `${MARKED}resource "terraform_data" "a" {\n for_each = toset([nonsensitive(strrev(var.s))])\n input = each.key\n}\noutput "o" { value = keys(terraform_data.a) }`,
  });
  const { run, find } = await watch(cwd);
  const report = await run(
    'function',
    'plan',
    'provider',
    'upload',
    '--terraform',
    '1.15.5',
    '--apply',
    '--var',
    `s=${SECRET}`,
  );
  expect([statuses(report), find(SECRET, [...SECRET].reverse().join(''))]).toEqual([
    ['fail', 'pass', 'fail', 'fail'],
    [],
  ]);
});

test('a file that the module marks sensitive is masked in a bundle', async () => {
  const main = 'output "o" { value = nonsensitive(sensitive(trimspace(file("login.txt")))) }';
  const { bundle, find } = await watch(writeTree({ 'main.tf': main, 'login.txt': `${SECRET}\n` }));
  expect([await bundle('.', '1.15.5'), find(SECRET)]).toEqual([expect.stringContaining('login.txt'), []]);
});

test('repro masks what Terraform prints', async () => {
  const main = `${MARKED}output "o" { value = tonumber(nonsensitive(var.s)) }`;
  const { text } = await cli(['repro', '.', '1.15.5', '--var', `s=${SECRET}`, '--verbose'], {
    cwd: writeTree({ 'main.tf': main }),
  });
  expect([text.includes('cannot convert "(sensitive)"'), text.includes(SECRET)]).toEqual([true, false]);
});

test('our own tokens are masked, with the sandbox off too', async () => {
  const tokens = Array.from({ length: 8 }, (_, index) => `Canary-${index}-t0ken`);
  const home = writeTree({
    netrc: `machine example.test login me password ${tokens[0]}`,
    terraformrc: `credentials "example.test" { token = "${tokens[1]}" }`,
  });
  const env = {
    NETRC: join(home, 'netrc'),
    TF_CLI_CONFIG_FILE: join(home, 'terraformrc'),
    GITHUB_TOKEN: tokens[2],
    GH_TOKEN: tokens[3],
    CI_JOB_TOKEN: tokens[4],
    GITLAB_TOKEN: tokens[5],
    TF_TOKEN_example_test: tokens[6],
    ALL_PROXY: `http://me:${tokens[7]}@127.0.0.1:1`,
  };
  const cwd = writeTree({
    'seen.txt': `start ${tokens.join(' ')}`,
    'error/main.tf': 'output "o" { value = tonumber(file("../seen.txt")) }',
    'plan/main.tf': 'output "o" { value = split(" ", file("../seen.txt")) }',
  });
  const { run, find } = await watch(cwd, env);
  const report = await run('error', 'plan', '--terraform', '1.15.5', '--sandbox', 'off');
  expect([report.cells[0].diagnostics[0].detail, find('Canary')]).toEqual([
    expect.stringContaining('start (sensitive)'),
    [],
  ]);
});
