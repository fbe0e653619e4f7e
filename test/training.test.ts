import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { readDatasets } from '@/apps/extractor/evaluation/datasets.js';
import { ort } from '@/apps/extractor/model/runtime.js';
import { nameSwapper } from '@/apps/extractor/training/name-swap.js';
import { seeded } from '@/apps/extractor/training/random.js';
import { fitCalibration } from '@/apps/extractor/training/tune.js';
import { pythonWith } from '@/infra/programs.js';
import { PACKAGE_ROOT } from '@/packages/shared/paths.js';
import { file, folder, json, launch, lines, skg } from './support/run.ts';

const [PEOPLE, TOWNS] = [
  ['ann', 'bob', 'cy', 'dee'],
  ['oslo', 'rome', 'lima'],
];
/** SpERT's format, with a label set that is not ours. */
const SPERT = PEOPLE.flatMap((person) =>
  TOWNS.flatMap((town) => [
    {
      tokens: [person, 'lives', 'in', town],
      entities: [
        { type: 'Person', start: 0, end: 1 },
        { type: 'Town', start: 3, end: 4 },
      ],
      relations: [{ type: 'LivesIn', head: 0, tail: 1 }],
    },
    {
      tokens: [town, 'bore', person],
      entities: [
        { type: 'Town', start: 0, end: 1 },
        { type: 'Person', start: 2, end: 3 },
      ],
      relations: [{ type: 'BornIn', head: 1, tail: 0 }],
    },
  ]),
);
const [encoders, spert] = [folder(), file('train.json', JSON.stringify(SPERT))];
const encoder = join(encoders, 'bert');
const QUICKLY = '--epochs 40 --batch 8 --rate 0.001 --head-rate 0.003'.split(' ');
let python;
// The networks here are tiny, and PyTorch's threads would only wait for each other.
process.env.OMP_NUM_THREADS = '1';

async function runPython(...args) {
  const { code, out, err } = await launch(python, args, { cwd: PACKAGE_ROOT, env: { PYTHONPATH: 'training' } }).done;
  expect(code, out + err).toBe(0);
  return out;
}

async function train(...flags) {
  const out = join(folder(), 'model');
  const { code, err } = await skg(['train', '--out', out, ...flags]);
  expect(code, err).toBe(0);
  return out;
}

beforeAll(async () => {
  python = await pythonWith('training/requirements-dev.txt');
  await runPython('training/tests/reference.py', 'encoders', encoders, ...PEOPLE, ...TOWNS, 'lives', 'in', 'bore');
});

test("the trainer's own tests pass: losses on small worked cases, batch independence, resuming", async () => {
  expect(await runPython('-m', 'pytest', '-q')).toMatch(/\b\d+ passed in/);
});

test.each([
  ['--network scl-skg', 'bert'],
  ['--heads paper', 'modernbert'],
  ['--network care', 'bert'],
])(
  '%s on %s learns a foreign label set, and its ONNX graphs in Node answer as PyTorch does',
  async (network, family) => {
    const model = await train(
      ...network.split(' '),
      '--encoder',
      join(encoders, family),
      '--train',
      spert,
      '--dev',
      spert,
      ...QUICKLY,
    );
    expect(await json(['evaluate', spert, '--model', model])).toMatchObject({
      entities: { strict: { f1: 100 } },
      relations: { strict: { f1: 100 } },
    });

    const graphs = (await runPython('training/tests/reference.py', 'answers', model))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    for (const [name, inputs, outputs] of graphs) {
      const feeds = Object.fromEntries(
        Object.entries(inputs).map(([key, { dims, data }]) => [
          key,
          new ort.Tensor(key === 'hidden' ? 'float32' : 'int64', data, dims),
        ]),
      );
      // The CPU graph also rounds its activations to eight bits.
      for (const [target, tolerance] of [
        ['gpu', 0.001],
        ['cpu', 0.15],
      ]) {
        const found = await (await ort.InferenceSession.create(join(model, `${name}.${target}.onnx`))).run(feeds);
        for (const [key, { dims, data }] of Object.entries(outputs)) {
          expect(found[key].dims).toEqual(dims);
          expect(
            Math.max(...data.map((value, at) => Math.abs(value - found[key].data[at]))),
            `${name}.${target} ${key}`,
          ).toBeLessThan(tolerance);
        }
      }
    }
    expect(await skg(['ingest', '-', '--data', folder(), '--model', model])).toMatchObject({
      code: 2,
      err: expect.stringMatching(/no place for this model's types: Person/),
    });
    expect(await skg(['train', '--out', model, '--train', spert])).toMatchObject({
      code: 2,
      err: expect.stringMatching(/other settings or data/),
    });
  },
);

test('the shipped model can be fine-tuned on a few sentences, and keeps what it knew', async () => {
  const mine = ['We deploy with', 'Nobody here likes', 'Have you tried', 'It broke inside'].map((start) => ({
    text: `${start} potato today.`,
    entities: [{ start: start.length + 1, end: start.length + 7, type: 'Tool' }],
  }));
  const tuned = await train('--encoder', 'shipped', '--train', file('mine.jsonl', lines(mine)), '--epochs', '30');
  const read = async (...flags) =>
    (await skg(['extract', ...flags], { input: 'Have you tried potato today? Redis is written in C.' })).out;
  expect(await read()).not.toMatch(/potato: Tool/);
  expect(await read('--model', tuned)).toMatch(/potato: Tool.*Redis -use-> C/s);
});

test("a student learns a teacher's chances, and not only its answers", async () => {
  const taught = await json(['extract', '--soft'], { input: 'Flask is based on Werkzeug.' });
  expect(taught.entities[0].chances.Framework).toBeGreaterThan(0.5);
  expect(taught.chances[0]).toMatchObject({ head: 0, tail: 1, type: 'use' });

  taught.entities[1] = { ...taught.entities[1], type: 'Library', chances: { Library: 0.7, Tool: 0.3 } };
  taught.chances = [
    { head: 0, tail: 1, type: 'use', score: 0.7 },
    { head: 1, tail: 0, type: 'use', score: 0.3 },
  ];
  const student = await train(
    '--encoder',
    'shipped',
    '--train',
    file('taught.jsonl', lines(Array(8).fill(taught))),
    '--epochs',
    '40',
    '--head-rate',
    '0.001',
  );
  const learnt = await json(['extract', '--soft', '--model', student], { input: taught.text });
  expect(Math.abs(learnt.entities[1].chances.Tool - 0.3)).toBeLessThan(0.15);
  expect(Math.abs(learnt.chances.find(({ head }) => head === 1).score - 0.3)).toBeLessThan(0.15);
});

test('masked-language pre-training gives an encoder to train on, not a model to serve', async () => {
  const pretrained = await train(
    '--network',
    'mlm',
    '--encoder',
    encoder,
    '--train',
    file('plain.jsonl', lines(SPERT.map(({ tokens }) => ({ text: tokens.join(' ') })))),
    '--epochs',
    '2',
  );
  expect(await skg(['extract', '--model', pretrained])).toMatchObject({
    code: 2,
    err: expect.stringMatching(/holds only an encoder/),
  });
});

test("CasRel's triples are read by last word, and a wrong record is named", async () => {
  const [record] = await readDatasets([
    file(
      't.json',
      JSON.stringify([
        {
          text: 'Ann Lee lives in Oslo',
          triple_list: [
            ['Lee', 'home', 'Oslo'],
            ['Oslo', 'same', 'Oslo'],
          ],
        },
      ]),
    ),
  ]);
  expect(record).toMatchObject({
    entities: [
      { start: 4, end: 7 },
      { start: 17, end: 21 },
    ],
    relations: [
      { head: 0, tail: 1, type: 'home' },
      { head: 1, tail: 1 },
    ],
  });
  await expect(
    readDatasets([
      file('bad.jsonl', lines([{ text: 'a' }, { text: 'a', entities: [{ start: 0, end: 5, type: 'X' }] }])),
    ]),
  ).rejects.toThrow(/line 2: entity 0 is empty or lies outside/);
});

test('swapped names keep their offsets, their code marks and their type', () => {
  const record = {
    text: 'Call map in Go, map!',
    code: [[5, 8]],
    entities: [
      { start: 5, end: 8, type: 'API' },
      { start: 12, end: 14, type: 'Language' },
      { start: 16, end: 19, type: 'API' },
    ],
    relations: [],
  };
  const pool = {
    text: 'strlen Haskell',
    code: [],
    entities: [
      { start: 0, end: 6, type: 'API' },
      { start: 7, end: 14, type: 'Language' },
    ],
    relations: [],
  };
  const { text, code, entities } = nameSwapper([pool], 1)(record, seeded(1));
  expect([text, code, entities.map(({ start, end }) => text.slice(start, end))]).toEqual([
    'Call strlen in Haskell, strlen!',
    [[5, 11]],
    ['strlen', 'Haskell', 'strlen'],
  ]);
});

test('calibration brings overconfident scores down to how often they are right', () => {
  const samples = [
    [0.99, 0.8],
    [0.5, 0.5],
  ].flatMap(([score, share]) => Array.from({ length: 1000 }, (_, at) => ({ score, right: at < share * 1000 })));
  const [slope, shift] = fitCalibration(samples);
  expect(slope * Math.log(99) + shift).toBeCloseTo(Math.log(4), 1);
  expect(shift).toBeCloseTo(0, 1);
});
