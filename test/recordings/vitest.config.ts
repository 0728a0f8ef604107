import { defineConfig } from 'vitest/config';

// Apart from the tests, so that `npm test` never rewrites a recording.
export default defineConfig({ test: { include: ['test/recordings/record.ts'], testTimeout: 600_000 } });
