import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { gunzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Loader } from '@/apps/loader/loader.js';
import {
  batchOf,
  contents,
  emptyNeo4j,
  load,
  loadRuns,
  post,
  published,
  synonym,
  tombstone,
  wiki,
} from './support/graphs.ts';
import { bolt, folder, json, skg } from './support/run.ts';

const NAMES = [
  'JavaScript:Language',
  'JS:Language',
  'js:Tool',
  'Python:Language',
  'Python 3.8:Language',
  'Node.js:Platform',
  'NodeJS:Library',
  'map:API',
  'Atom:Tool',
  'Atom:Standard',
  'Kafka:Platform',
  'Apache Kafka:Platform',
];
const name = fc.constantFrom(...NAMES);
const fact = fc.oneof(
  name,
  fc
    .tuple(
      name,
      fc.constantFrom('use', 'inclusion', 'brother', 'semantic', 'consensus'),
      name,
      fc.constantFrom('0.6', '0.8', '0.97'),
    )
    .map((parts) => parts.join(' ')),
);
const version = fc.record({
  facts: fc.array(fact, { maxLength: 4 }),
  tags: fc.subarray(['python', 'javascript', 'lists']),
  deleted: fc.nat(4).map((n) => n === 0),
});
/** Each post's versions in time, and how they arrive: any order, twice or not, cut into batches and runs anywhere. */
const history = fc.record({
  lives: fc.array(fc.array(version, { minLength: 1, maxLength: 3 }), { minLength: 4, maxLength: 14, size: 'max' }),
  dice: fc.iterator(fc.noBias(fc.nat(999))),
});

function messagesOf({ lives, dice }) {
  const versions = lives.map((life, id) =>
    life.map(({ facts, tags, deleted }, at) => {
      const updated = `202${at}-06-01`;
      return deleted
        ? tombstone(id, updated)
        : post(facts, {
            id,
            updated,
            created: `201${id % 4}-01-01`,
            score: at,
            ...(id % 3 === 2 ? { kind: 'answer', parentId: id - 1 } : { tags }),
          });
    }),
  );
  const fixed = [wiki('apache-kafka', 'Kafka:Platform', 'is a log.'), synonym('js', 'javascript')];
  const roll = () => dice.next().value;
  const arriving = [...versions.flat(), ...fixed]
    .flatMap((message) => (roll() < 300 ? [message, message] : [message]))
    .map((message) => [roll(), message])
    .sort((a, b) => a[0] - b[0]);
  const runs = [[[]]];
  for (const [, message] of arriving) {
    runs.at(-1).at(-1).push(message);
    const cut = roll();
    if (cut < 150) runs.push([[]]);
    else if (cut < 450) runs.at(-1).push([]);
  }
  return { runs, final: [...versions.map((life) => life.at(-1)).filter(({ deleted }) => !deleted), ...fixed] };
}

test.each([
  ['the embedded graph', undefined, 60],
  ['Neo4j', bolt, 10],
])(
  'any order, batching and duplication of edits and deletions gives the graph of the final posts: %s',
  async (_sink, neo4j, numRuns) => {
    let edges = 0;
    await fc.assert(
      fc.asyncProperty(history, async (drawn) => {
        const { runs, final } = messagesOf(drawn);
        const [data, once] = [folder(), folder()];
        if (neo4j) await emptyNeo4j();
        await loadRuns({ data, neo4j }, ...runs);
        edges += (await load({ data: once }, final)).relations;
        expect(await contents({ data, neo4j })).toEqual(await contents({ data: once }));
      }),
      { seed: neo4j ? 2 : 1, numRuns, endOnFailure: true },
    );
    expect(edges).toBeGreaterThan(numRuns);
  },
);

test("an entity's id survives new posts, new spellings and a new type", async () => {
  const data = folder();
  await load({ data }, post(['nodejs:Library'], { id: 1 }));
  const [{ id, addedAt }] = published(data).entities;
  await load({ data }, post(['Node.js:Platform'], { id: 1 }), post(['Node.js:Platform']));
  expect(published(data).entities).toMatchObject([{ id, addedAt, name: 'Node.js', type: 'Platform' }]);
});

test('a cursor moves only over an unbroken line of receipts, and a batch counts once', async () => {
  const loader = await Loader.open({ data: folder() });
  const send = (sequence) =>
    loader.load(batchOf('r', sequence, [post(['Git:Tool'], { id: sequence })], { cursor: `after ${sequence}` }));
  loader.begin({ run: 'r' });
  loader.checkpoint({ run: 'r', source: 'test', sequence: 0 });
  for (const sequence of [0, 2, 2]) send(sequence);
  expect(loader.status({}).cursors).toEqual({ test: 'after 0' });
  send(1);
  expect(loader.status({}).cursors).toEqual({ test: 'after 2' });
  expect(await loader.finish({ run: 'r', ignored: 0 })).toMatchObject({ posts: 3, new: 3 });
  expect(send(3)).toBeUndefined();
  await loader.close();
});

test('a batch that left out a text which the ledger no longer has is refused whole', async () => {
  const loader = await Loader.open({ data: folder() });
  loader.begin({ run: 'r' });
  loader.load(batchOf('r', 0, [post(['Git:Tool'], { id: 1 })]));
  expect(
    loader.load(batchOf('r', 1, [post(['Vim:Tool']), { ...post(['SVN:Tool'], { id: 1 }), findings: undefined }])),
  ).toBeUndefined();
  expect(loader.status({}).posts).toBe(1);
  await loader.close();
});

test('a second loader on the same data is refused until the first has closed', async () => {
  const data = folder();
  const loader = await Loader.open({ data });
  expect(await skg(['ingest', '-', '--data', data])).toMatchObject({
    code: 2,
    err: expect.stringMatching(/another loader is already using/),
  });
  await Promise.all([loader.close(), loader.close()]);
  expect((await skg(['ingest', '-', '--data', data])).code).toBe(0);
});

test('a ledger of format 1 opens whole, and takes new posts', async () => {
  const data = folder();
  writeFileSync(join(data, 'ledger.db'), gunzipSync(readFileSync(new URL('fixtures/ledger-1.db.gz', import.meta.url))));
  expect(await json(['status', '--data', data])).toMatchObject({ posts: 33, lastRun: { new: 33 } });
  const before = published(data).facts;
  expect(before).toContain('Flask USES Werkzeug');
  await load({ data }, post(['Quill:Library use Parchment:Library']));
  expect(published(data).facts).toEqual([...before, 'Quill USES Parchment'].sort());
});

test('a newer or damaged ledger is refused, and left as it is', async () => {
  const [data, damaged] = [folder(), folder()];
  await load({ data }, post(['Git:Tool']));
  cpSync(data, damaged, { recursive: true });
  new DatabaseSync(join(data, 'ledger.db')).exec('PRAGMA user_version = 99');
  for (const command of [['status'], ['ingest', '-']])
    expect(await skg([...command, '--data', data])).toMatchObject({
      code: 2,
      err: expect.stringMatching(/has format 99.*upgrade skg/),
    });
  writeFileSync(join(damaged, 'ledger.db'), 'not a database '.repeat(500));
  expect(await skg(['ingest', '-', '--data', damaged])).toMatchObject({
    code: 2,
    err: expect.stringMatching(/is damaged/),
  });
  expect(readFileSync(join(damaged, 'ledger.db'), 'utf8')).toMatch(/^not a database/);
});
