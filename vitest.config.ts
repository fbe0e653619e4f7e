import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

// Tests import the built code, as users do: its threads and child processes cannot run TypeScript.
export default defineConfig({
  resolve: { alias: { '@': fileURLToPath(new URL('dist', import.meta.url)) } },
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
