import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { STEPS } from '../src/model/names.js';
import { projectDir } from './helpers/environment.js';

const src = join(projectDir, 'src');
const files = readdirSync(src, { recursive: true }).filter((path) => path.endsWith('.ts'));
const layerOf = (path) => path.split('/')[0].replace(/\.ts$/, '');
const code = new Map(
  files.map((file) => [file, readFileSync(join(src, file), 'utf8').replace(/^\s*(\/\/|\/?\*).*/gm, '')]),
);

/** What a file imports: files of ours by their path, and packages by their name. */
function importsOf(file, { withTypes, withLazy = true }) {
  const found = code.get(file).matchAll(/^(?:import|export) (type )?[^;']*?from '([^']+)'|\bimport\(\s*'([^']+)'/gm);
  return [...found]
    .filter(([, type, , loaded]) => (withTypes || !type) && (withLazy || !loaded))
    .map(([, , named, loaded]) => named ?? loaded)
    .map((target) => (target.startsWith('.') ? join(dirname(file), target).replace(/\.js$/, '.ts') : target));
}

function reachedFrom(starts, options) {
  const reached = new Set(starts);
  for (const file of reached) if (code.has(file)) for (const target of importsOf(file, options)) reached.add(target);
  return reached;
}

const matching = (pattern, some) =>
  some.flatMap((file) => [...code.get(file).matchAll(new RegExp(pattern, 'g'))].map(([text]) => `${file}: ${text}`));

test('a folder imports only from those below it in docs/architecture.md', () => {
  const layers = [
    ...readFileSync(join(projectDir, 'docs/architecture.md'), 'utf8').matchAll(/^\| `(\w+)(?:\/|\.ts)` \|/gm),
  ].map(([, name]) => name);
  expect(layers.toSorted()).toEqual([...new Set(files.map(layerOf))].sort());
  const imports = files.flatMap((file) =>
    importsOf(file, { withTypes: true })
      .filter((target) => code.has(target))
      .map((target) => [file, target]),
  );
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter(([file, target]) => layers.indexOf(layerOf(target)) < layers.indexOf(layerOf(file)))).toEqual(
    [],
  );
});

test('no file imports itself by way of others, not even for a type', () => {
  const options = { withTypes: true };
  expect(files.filter((file) => reachedFrom(importsOf(file, options), options).has(file))).toEqual([]);
});

test('a run loads the validator only once it has a file to validate', () => {
  const loadedBy = (...starts) => [...reachedFrom(starts, { withTypes: false, withLazy: false })];
  expect(loadedBy('config/validate.ts')).toContain('zod');
  expect(loadedBy('cli/program.ts', 'cli/toolkit.ts', 'commands/run.ts')).not.toContain('zod');
});

test("a step's name is compared only in terraform/", () => {
  const name = `['"\`](?:${STEPS.join('|')})['"\`]`;
  const comparison = new RegExp(
    `[=!]== *(?:${name}|\\w+_STEP\\b)|${name} *[=!]==|case ${name}|(?:includes|indexOf|has)\\(${name}|\\[${name}[,\\]]|\\bstep(?:\\.name)? *[=!]== *(?!null)\\w`,
  );
  for (const line of [
    "step === 'plan'",
    "'init' !== last",
    "case 'validate':",
    "steps.includes('plan')",
    'x !== FIRST_STEP',
  ])
    expect(line).toMatch(comparison);
  expect(
    matching(
      comparison,
      files.filter((file) => !/^terraform\/|^(cli\/init|model\/names|support\/folder-names)\.ts$/.test(file)),
    ),
  ).toEqual([]);
});

test('only the capability table compares a release with a number', () => {
  const threshold = /(?:isAtLeast|compareVersions|lineOf)\([^\n]*'\d+\.\d+/;
  expect(code.get('terraform/capabilities.ts')).toContain('isAtLeast(');
  expect(
    matching(
      threshold,
      files.filter((file) => file !== 'terraform/capabilities.ts'),
    ),
  ).toEqual([]);
  // These two compare with a provider's version, and with the oldest release that may be asked for.
  expect(
    files.filter((file) => /\bisAtLeast\(/.test(code.get(file)) && !/^(terraform|versions)\//.test(file)).sort(),
  ).toEqual(['config/selectors.ts', 'install/registry/opentofu-protocols.ts', 'providers/protocols.ts']);
});

test('only the engine uses the executor', () => {
  const users = files.filter((file) => importsOf(file, { withTypes: false }).includes('execution/executor.ts'));
  expect(users).toEqual(['engine/engine.ts']);
  // Nobody else can be handed one either, nor run a phase behind its back.
  const outside = files.filter((file) => layerOf(file) !== 'engine' && file !== 'execution/executor.ts');
  expect(matching(/\bExecutor\b|\bexecutor\b(?!\.js')/, outside)).toEqual([]);
  expect(matching(/\b(?:withOpenPhase|runSteps)\b[^;]*? from '/, outside)).toEqual([]);
});

test.each(['questions', 'verdict', 'report'])('%s/ reaches no file system, process or clock', (layer) => {
  const reached = [
    ...reachedFrom(
      files.filter((file) => layerOf(file) === layer),
      { withTypes: false },
    ),
  ];
  const pure = ['node:crypto', 'node:path', 'node:util', 'fastest-levenshtein', 'string-width', 'zod'];
  expect(reached.filter((name) => !code.has(name) && !pure.includes(name))).toEqual([]);
  const impure =
    /\bprocess\.(?!js')\w+|\bDate\.now|new Date\(\)|\bperformance\.|\bset(?:Timeout|Interval)\b|Math\.random|\brandom(?:Bytes|UUID)\b|\bfetch\(/;
  expect(
    matching(
      impure,
      // The page's script is text here, and runs in the reader's browser.
      reached.filter((name) => code.has(name) && name !== 'report/html/script.ts'),
    ),
  ).toEqual([]);
});
