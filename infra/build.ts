// Compiles the sources into dist/. Node runs this file as it is, but would run no TypeScript under node_modules.
import { spawnSync } from 'node:child_process';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

process.chdir(join(import.meta.dirname, '..'));
rmSync('dist', { recursive: true, force: true });
const { status } = spawnSync(process.execPath, ['node_modules/typescript/bin/tsc'], { stdio: ['ignore', 2, 2] });
if (status !== 0) process.exit(1);
chmodSync('dist/apps/cli/main.js', 0o755);
await build({
  entryPoints: ['main.ts', 'style.css', 'index.html'].map((file) => `apps/explorer/page/${file}`),
  loader: { '.html': 'copy' },
  outdir: 'dist/page',
  bundle: true,
  minify: true,
  format: 'esm',
});
writeFileSync('dist/.built', '');
