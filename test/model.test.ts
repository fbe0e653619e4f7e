import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Batcher } from '@/apps/extractor/model/batching.js';
import { Model } from '@/apps/extractor/model/model.js';
import { SHIPPED_MODEL } from '@/packages/shared/paths.js';
import { file, folder, json, lines, skg } from './support/run.ts';

const model = await Model.load(SHIPPED_MODEL);

async function read(text) {
  const [{ entities, relations }] = await model.predict([{ text, code: [] }]);
  const names = entities.map(({ start, end }) => text.slice(start, end));
  return {
    names,
    types: Object.fromEntries(names.map((name, at) => [name, entities[at].type])),
    facts: relations.map(({ head, type, tail }) => `${names[head]} ${type} ${names[tail]}`),
  };
}

test('the shipped model is at most 40 MB', () => {
  expect(
    readdirSync(SHIPPED_MODEL).reduce((sum, name) => sum + statSync(join(SHIPPED_MODEL, name)).size, 0),
  ).toBeLessThan(40e6);
});

test('it reads context, and so finds a library that does not exist', async () => {
  const { types, facts } = await read('Quizzlewick is a Python library built on NumPy.');
  expect(types).toEqual({ Quizzlewick: 'Library', Python: 'Language', NumPy: 'Library' });
  expect(facts).toEqual(expect.arrayContaining(['Python inclusion Quizzlewick', 'Quizzlewick use NumPy']));
  expect((await read('My colleague tried it again this morning, with no luck.')).names).toEqual([]);
});

test('SCL-SKG case 1: versions nest', async () => {
  const { names, facts } = await read(
    'SpriteKit is a framework for making 2D games on iOS 7, macOS 10.9, tvOS 9 and watchOS 3.',
  );
  expect(names).toEqual(['SpriteKit', 'iOS', 'iOS 7', 'macOS', 'macOS 10.9', 'tvOS', 'tvOS 9', 'watchOS', 'watchOS 3']);
  expect(facts).toEqual(expect.arrayContaining(['SpriteKit use iOS 7', 'iOS 7 brother macOS 10.9']));
});

test('SCL-SKG case 2: the boundary that the paper misses', async () => {
  const { names, facts } = await read('Starling is an ActionScript 3 library for drawing games quickly.');
  expect(names).toEqual(['Starling', 'ActionScript', 'ActionScript 3']);
  expect(facts).toEqual(['ActionScript 3 inclusion Starling']);
});

test('SCL-SKG case 3: a platform includes its kits, which are brothers', async () => {
  const { facts } = await read('BlackBerry includes the BlackBerry Java SDK and the BlackBerry WebWorks SDK.');
  expect(facts).toEqual(
    expect.arrayContaining([
      'BlackBerry inclusion BlackBerry Java SDK',
      'BlackBerry Java SDK brother BlackBerry WebWorks SDK',
    ]),
  );
});

test('SCL-SKG case 4: the consensus that the paper misses', async () => {
  const { types, facts } = await read(
    'CUDA (Compute Unified Device Architecture) is a platform for running programs on graphics cards.',
  );
  expect(facts).toEqual(['CUDA consensus Compute Unified Device Architecture']);
  expect(Object.values(types)).toEqual(['Platform', 'Platform']);
});

test('a long sentence is read to its end, and no name is found twice', async () => {
  const { names, facts } = await read(
    `${'we tried one more thing and then we waited for a while and '.repeat(30)}Gson parses JSON, ${'and then we waited for a while '.repeat(30)}and Flask is based on Werkzeug`,
  );
  expect(names).toEqual(['Gson', 'JSON', 'Flask', 'Werkzeug']);
  expect(facts).toEqual(['Gson use JSON', 'Flask use Werkzeug']);
});

test("a sentence's result depends on neither its batch mates nor the number of threads", async () => {
  const records = Array.from({ length: 450 }, (_, at) => ({
    text: [
      'Gson parses JSON.',
      `Try ${at} times with Maven, Gradle or Ant on Linux ${'again '.repeat(at % 9)}`,
      '',
      '😀 Vue',
    ][at % 4],
  }));
  const run = async (some, threads) =>
    (await skg(['extract', '--jsonl', '--threads', threads], { input: lines(some) })).out.trim().split('\n');
  const together = await run(records, '2');
  expect(together.map((line) => JSON.parse(line).text)).toEqual(records.map(({ text }) => text));
  expect(await run(records.toReversed(), '1')).toEqual(together.toReversed());
  expect(await run([records[0]], '1')).toEqual([together[0]]);
  expect(JSON.parse(together[3]).entities).toMatchObject([{ start: 3, end: 6 }]);
});

test('extract prints plain text readably, and names a bad line', async () => {
  expect((await skg(['extract'], { input: 'Flask is based on Werkzeug. Call `strlen` in PHP.' })).out).toMatch(
    /Flask -use-> Werkzeug.*strlen: API/s,
  );
  expect(await skg(['extract', '--jsonl'], { input: '{"text":"a"}\n{"text":3}' })).toMatchObject({
    code: 2,
    err: expect.stringMatching(/line 2: "text" must be a string/),
  });
});

test('a device that was demanded and is missing is an error', async () => {
  const { code, err, out } = await skg(['extract', '--device', 'cuda'], {
    input: 'Flask',
    env: { CUDA_VISIBLE_DEVICES: '-1' },
  });
  expect([code, out]).toEqual([1, '']);
  expect(err).toMatch(/^skg: the device cuda is not available.*\n$/);
});

test('a folder that is no model, or of a newer format, is refused', async () => {
  expect(await skg(['extract', '--model', folder()])).toMatchObject({
    code: 2,
    err: expect.stringMatching(/is not a model folder/),
  });
  const newer = folder();
  cpSync(join(SHIPPED_MODEL, 'model.json'), join(newer, 'model.json'));
  writeFileSync(
    join(newer, 'model.json'),
    readFileSync(join(newer, 'model.json'), 'utf8').replace('"format":1', '"format":9'),
  );
  expect((await skg(['extract', '--model', newer])).err).toMatch(/has format 9/);
});

test('running out of memory halves the batch, and keeps the order', async () => {
  const sizes = [];
  const windows = Array.from({ length: 8 }, (_, at) => ({ ids: Array(10).fill(at) }));
  const found = await new Batcher(80).map(windows, async (batch) => {
    sizes.push(batch.length);
    if (batch.length > 2) throw new Error('Failed to allocate memory for requested buffer');
    return batch.map(({ ids }) => ids[0]);
  });
  expect([sizes, found]).toEqual([
    [8, 4, 2, 2, 2, 2],
    [0, 1, 2, 3, 4, 5, 6, 7],
  ]);
});

test('evaluate scores strictly and by boundary, undirected relations either way round, and lists mistakes', async () => {
  const text = 'I can use Java or Python.';
  const entities = [
    { start: 10, end: 14, type: 'Language' },
    { start: 18, end: 24, type: 'Language' },
  ];
  const gold = [
    { text, entities, relations: [{ head: 1, tail: 0, type: 'brother' }], stratum: 'right' },
    {
      text,
      entities: [entities[0], { ...entities[1], type: 'Tool' }],
      relations: [{ head: 0, tail: 1, type: 'brother' }],
      stratum: 'mistyped',
    },
  ];
  const scores = await json(['evaluate', file('gold.jsonl', lines(gold)), '--errors']);
  expect(scores.entities).toMatchObject({ strict: { f1: 75, macroF1: 42.86 }, boundary: { f1: 100 } });
  expect(scores.relations).toMatchObject({ strict: { f1: 50 }, boundary: { f1: 100 } });
  expect(scores.slices.right.relations.f1).toBe(100);
  expect(scores.mistakes).toContainEqual({
    sentence: text,
    kind: 'entities',
    problem: 'missed',
    label: 'Python (Tool)',
  });
});
