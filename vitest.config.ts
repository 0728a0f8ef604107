import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // A test on real binaries may have to download them first.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
