import { defineConfig } from 'rolldown';

/** Every run loads these. The other libraries are loaded on demand, from node_modules. */
const EVERY_RUN = [
  '@exodus/bytes',
  'commander',
  'fastest-levenshtein',
  'fdir',
  'get-east-asian-width',
  'p-limit',
  'picomatch',
  'tinyglobby',
  'yaml',
  'yocto-queue',
  'zod',
];

// Finding and loading hundreds of small modules takes a third of a fully cached run, so the command is bundled.
export default defineConfig({
  input: 'src/cli/main.ts',
  platform: 'node',
  external: (id) => !/^(\.|\/|src\/)/.test(id) && !EVERY_RUN.some((name) => id === name || id.startsWith(`${name}/`)),
  output: {
    dir: 'dist/cli',
    cleanDir: true,
    codeSplitting: {
      groups: [
        { name: 'start', tags: ['$initial'], test: /commander|package-info/, priority: 1 },
        { name: 'core', test: /src\/(workflows\/run|cli\/toolkit)\.ts$/ },
      ],
    },
  },
});
