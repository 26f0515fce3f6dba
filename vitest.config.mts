import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['__test__/*.test.{ts,mts,mjs}'],
    setupFiles: ['__test__/support/environment.mjs'],
    // Many tests start the real SDK or other processes.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
