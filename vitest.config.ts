import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

// Tests import the built code, as users do.
export default defineConfig({
  resolve: { alias: { '@': join(import.meta.dirname, 'dist') } },
  test: {
    include: ['test/*.test.ts'],
    globalSetup: 'test/support/setup.ts',
    // They share one Neo4j, whose Community edition has one database.
    fileParallelism: false,
    testTimeout: 180_000,
    hookTimeout: 900_000,
    server: { deps: { external: [/\/dist\//] } },
  },
});
