import { writeFileSync } from 'node:fs';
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

// Finding and loading hundreds of small modules takes over half of a fully cached run, so the command and the library are
// bundled. They share their chunks, and so their cached results.
export default defineConfig({
  input: { main: 'src/cli/program.ts', library: 'src/index.ts' },
  platform: 'node',
  plugins: [
    {
      name: 'library-from-bundle',
      writeBundle: () => writeFileSync('dist/index.js', "export * from './cli/library.js';\n"),
    },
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
  ],
  external: (id) => ON_DEMAND.some((name) => id === name || id.startsWith(`${name}/`)),
  output: {
    // The bundle replaces what tsc wrote here, which nothing else uses.
    dir: 'dist/cli',
    cleanDir: true,
    chunkFileNames: '[name]-[hash].js',
    codeSplitting: {
      groups: [
        { name: 'start', tags: ['$initial'], test: /commander|package-info/, priority: 1 },
        { name: 'core', test: /src\/(commands\/run|cli\/toolkit)\.ts$/ },
      ],
    },
  },
});
