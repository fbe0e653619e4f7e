import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SaxesParser } from 'saxes';
import { beforeAll, expect, test } from 'vitest';
import { java, neo4jJars } from '@/infra/programs.js';
import { NEO4J_VERSION } from '@/infra/services.js';
import { PACKAGE_ROOT } from '@/packages/shared/paths.js';
import { load, post } from './support/graphs.ts';
import { file, folder, launch, skg } from './support/run.ts';

const data = folder();
const ODD = 'A<b>&"c"; d,\u000e';

beforeAll(() =>
  load(
    { data },
    [1, 2, 3, 4].map((id) =>
      post([`${ODD}:Tool use C++:Language`], {
        id,
        author: 'example-user',
        authorId: 7,
        created: '2020-01-01',
        tags: ['c++', 'x'],
      }),
    ),
  ),
);

async function exported(format) {
  const out = join(folder(), 'out');
  expect((await skg(['export', '--format', format, '--out', out, '--data', data])).code).toBe(0);
  return out;
}

test("CSV is taken by Neo4j's own importer", async () => {
  const [out, home] = [await exported('csv'), folder()];
  file('neo4j.conf', '', home);
  const files = readdirSync(out).map((name) => `--${name.split('-')[0]}=${join(out, name)}`);
  // The options with which the neo4j-admin script starts Java.
  const opens = ['java.nio', 'java.io', 'sun.nio.ch', 'java.util.concurrent'].map(
    (name) => `--add-opens=java.base/${name}=ALL-UNNAMED`,
  );
  const command = [
    ...opens,
    '-cp',
    join(neo4jJars(NEO4J_VERSION), '*'),
    'org.neo4j.cli.AdminTool',
    'database',
    'import',
    'full',
    'neo4j',
    '--array-delimiter=U+001F',
    '--multiline-fields=true',
    ...files,
  ];
  const report = execFileSync(java(), command, {
    cwd: home,
    env: { ...process.env, NEO4J_HOME: home, NEO4J_CONF: home },
    encoding: 'utf8',
  });
  expect(report).toMatch(/\b8 nodes\s+11 relationships/);
});

test('GraphML is well-formed XML with every entity and edge', async () => {
  const parser = new SaxesParser();
  const found = { tags: [], texts: [] };
  parser.on('opentag', (tag) => found.tags.push(tag));
  parser.on('text', (text) => found.texts.push(text));
  parser.write(readFileSync(await exported('graphml'), 'utf8')).close();
  const named = (name) => found.tags.filter((tag) => tag.name === name).map(({ attributes }) => attributes);
  const ids = named('node').map(({ id }) => id);
  expect(named('edge')).toEqual([{ source: ids[0], target: ids[1] }]);
  expect(found.texts).toContain(ODD.replace('\u000e', ' '));
  expect(named('key').map(({ id }) => id)).toEqual(expect.arrayContaining(named('data').map(({ key }) => key)));
});

test('JSON Lines carries all the evidence, with its attribution', async () => {
  const rows = readFileSync(await exported('jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(rows.map(({ kind }) => kind)).toEqual([
    'entity',
    'entity',
    'alias',
    'alias',
    'post',
    'post',
    'post',
    'post',
    'edge',
  ]);
  expect(rows.at(-1).evidence).toMatchObject(
    [1, 2, 3, 4].map((id) => ({
      sentence: `${ODD} use C++`,
      url: `https://example.com/q/${id}`,
      author: 'example-user',
      authorUrl: 'https://example.com/users/7',
      license: 'CC BY-SA 4.0',
    })),
  );
});

test('a place that cannot be written is named', async () => {
  expect(await skg(['export', '--format', 'jsonl', '--out', join(folder(), 'no', 'x'), '--data', data])).toMatchObject({
    code: 2,
    err: expect.stringMatching(/cannot write .*no such file/),
  });
});

test("the library's example runs, and ends by itself", async () => {
  const { code, out, err } = await launch(process.execPath, [join(PACKAGE_ROOT, 'examples/library.mjs')]).done;
  expect(code, err).toBe(0);
  expect(out).toMatch(/Flask use Werkzeug\n33 posts gave \d+ entities\nPeers of Django: Flask/);
});
