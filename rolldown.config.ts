import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { defineConfig } from 'rolldown';
import manifest from './package.json' with { type: 'json' };

/** The libraries that most runs load are bundled. The others stay in node_modules, and are loaded on demand. */
const BUNDLED = [
  '@exodus/bytes',
  '@msgpack/msgpack',
  'bl',
  'commander',
  'execa',
  'fastest-levenshtein',
  'p-limit',
  'picomatch',
  'protobufjs',
  'string-width',
  'tinyglobby',
  'yaml',
  'yauzl',
  'zod',
];
const ON_DEMAND = Object.keys(manifest.dependencies).filter((name) => !BUNDLED.includes(name));

// Finding and loading hundreds of small modules takes a third of a fully cached run, so the command is bundled.
export default defineConfig({
  input: 'src/cli/program.ts',
  platform: 'node',
  plugins: [
    {
      // string-width makes one as it loads, which takes 20 ms, and few reports have text that needs it.
      name: 'segmenter-on-demand',
      transform: {
        filter: { id: /string-width/ },
        handler: (code) =>
          code.replace(
            'new Intl.Segmenter()',
            '{ segment(text) { return (this.own ??= new Intl.Segmenter()).segment(text); } }',
          ),
      },
    },
    {
      // Makes each chunk the function that src/cli/main.ts calls, and compiles all of it for this build of Node.
      name: 'bytecode',
      generateBundle(_, bundle) {
        for (const chunk of Object.values(bundle).filter((output) => output.type === 'chunk')) {
          const body = chunk.code.replace(/\bimport\((?=["`][\w@:/-]+["`]\))/g, 'importPackage(');
          chunk.code = `(function(module,exports,require,__filename,importPackage){${body}\n})`;
          setFlagsFromString('--no-lazy');
          const script = new Script(chunk.code);
          setFlagsFromString('--lazy');
          const fileName = `${chunk.fileName}.${process.version}-${process.platform}-${process.arch}`;
          this.emitFile({ type: 'asset', fileName, source: script.createCachedData() });
        }
      },
    },
  ],
  external: (id) => ON_DEMAND.some((name) => id === name || id.startsWith(`${name}/`)),
  output: {
    dir: 'dist/bundle',
    format: 'cjs',
    strict: true,
    entryFileNames: '[name].cjs',
    chunkFileNames: '[name]-[hash].cjs',
    codeSplitting: {
      groups: [
        { name: 'start', tags: ['$initial'], test: /commander|package-info/, priority: 1 },
        { name: 'core', test: /src\/(commands\/run|cli\/toolkit)\.ts$/ },
      ],
    },
  },
});
