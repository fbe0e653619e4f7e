// Installs and builds whatever a checkout lacks. It runs before anything is installed, so it imports only Node's own.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

process.chdir(join(import.meta.dirname, '..'));

const changed = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(command: string): void {
  const env = { ONNXRUNTIME_NODE_INSTALL: 'skip', ...process.env };
  if (spawnSync(command, { shell: true, stdio: ['ignore', 2, 2], env }).status !== 0) process.exit(1);
}

if (changed('node_modules/.package-lock.json') < changed('package-lock.json') - 5000) run('npm ci --include=dev');
const sources = ['apps', 'packages', 'infra', 'bench'].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((file) => join(folder, String(file))),
);
if (['index.ts', ...sources].some((file) => changed(file) > changed('dist/.built'))) run('node infra/build.ts');
