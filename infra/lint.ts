import { PACKAGE_ROOT } from '#shared/paths';
import { pythonWith, run } from './programs.ts';

// The linters on all code, and the type checkers on the sources.

process.chdir(PACKAGE_ROOT);
const python = await pythonWith('training/requirements-dev.txt');
const checks = [
  ['npx', 'biome', 'ci', '--error-on-warnings'],
  ...['tsconfig.json', 'tsconfig.scripts.json', 'apps/explorer/page'].map((project) => [
    'npx',
    'tsc',
    '--noEmit',
    '-p',
    project,
  ]),
  [python, '-m', 'ruff', 'check'],
  [python, '-m', 'ruff', 'format', '--check', 'training', 'bench'],
  [python, '-m', 'mypy'],
];
const failed = checks.filter(([command, ...args]) => !run(command!, args));
for (const check of failed) console.error(`failed: ${check.join(' ')}`);
process.exitCode = failed.length > 0 ? 1 : 0;
