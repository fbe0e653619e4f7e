import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PACKAGE_ROOT } from '@/packages/shared/paths.js';
import { launch, MAIN, until } from './support/run.ts';

const NOBODY = 65534;
const root = mkdtempSync(join(tmpdir(), 'skg-install-'));
const source = join(root, 'source');
/** A copy, since the one that runs the tests may lie where only its owner can read. */
const node = join(root, 'node');
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_/i.test(name))),
  ONNXRUNTIME_NODE_INSTALL: 'skip',
};
const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

function project(name) {
  const cwd = join(root, name);
  mkdirSync(cwd);
  chmodSync(cwd, 0o777);
  writeFileSync(join(cwd, 'package.json'), '{}');
  return cwd;
}

beforeAll(() => {
  chmodSync(root, 0o755);
  cpSync(process.execPath, node);
  const files = run(PACKAGE_ROOT, 'git', 'ls-files', '--cached', '--others', '--exclude-standard').trim().split('\n');
  for (const file of files.filter((file) => existsSync(join(PACKAGE_ROOT, file))))
    cpSync(join(PACKAGE_ROOT, file), join(source, file));
  for (const args of [
    ['init'],
    ['add', '.'],
    ['-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-m', 'test'],
  ])
    run(source, 'git', ...args);
});
afterAll(() => rmSync(root, { recursive: true, force: true }));

function tarball() {
  // Packed from a copy, since packing builds anew and the other tests use this checkout's build.
  run(source, 'ln', '-s', join(PACKAGE_ROOT, 'node_modules'));
  return join(source, run(source, 'npm', 'pack', '--silent').trim().split('\n').at(-1));
}

test.each([
  ['a git URL', () => `git+file://${source}`],
  ['the tarball', tarball],
])(
  'installed from %s, it ingests, queries and explores, as a user who is not root',
  { timeout: 600_000 },
  async (from, locate) => {
    const cwd = project(from.replaceAll(' ', '-'));
    run(cwd, 'npm', 'install', '--prefer-offline', locate());
    const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
    const skg = (...args) => launch(node, ['node_modules/.bin/skg', ...args], { cwd, env: { HOME: cwd }, ...user });

    expect(await skg('ingest', 'node_modules/skg/examples/posts.jsonl').done).toMatchObject({
      code: 0,
      out: expect.stringMatching(/33 new/),
    });
    expect((await skg('query', '--saved', 'peers', '--param', 'name=django').done).out).toMatch(/Flask/);
    const explorer = skg('explore', '--port', '0');
    try {
      const url = (await until(() => explorer.out)).trim();
      expect((await fetch(`${url}main.js`)).status).toBe(200);
      expect(await (await fetch(`${url}api/search?q=djan`)).json()).toMatchObject([{ name: 'Django' }]);
    } finally {
      await explorer.stop();
    }
  },
);

test.each([
  ['command', MAIN, 2],
  ['library', join(PACKAGE_ROOT, 'dist/index.js'), 1],
])('the %s refuses an older Node, and names the one that it needs', async (_, entry, code) => {
  const older = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"24.1.0"})';
  expect(await launch(process.execPath, ['--import', older, entry]).done).toMatchObject({
    code,
    err: expect.stringContaining('skg needs Node >=26, and this is 24.1.0'),
  });
});

test('the lock file names no registry host', () => {
  expect(readFileSync(join(PACKAGE_ROOT, 'package-lock.json'), 'utf8')).not.toMatch(/"resolved"/);
});
