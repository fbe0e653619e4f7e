import { join } from 'node:path';
import { groupBy, ranked } from '#shared/grouping';
import type { SentenceRecord } from '#shared/sentence';
import { seeded } from '../apps/extractor/training/random.ts';
import { DATA, readRecords, writeRecords } from './corpus.ts';

// `node dist/bench/self-labelled.js FILE`: from a teacher's records, those worth training a student on.

/** The share to keep, by the number of names: most of what can be learnt is in sentences with two. */
const KEPT = [0.04, 0.2, 0.9];
const AGREEMENT = 0.7;

const gold = await readRecords<SentenceRecord>(join(DATA, 'labelled/train.jsonl.gz'));
const labelled = new Set(gold.map(({ text }) => text));
const records = (await readRecords<SentenceRecord>(process.argv[2]!)).filter(({ text }) => !labelled.has(text));

// The whole corpus knows a name's type better than one sentence does.
const mentions = [gold, records].flatMap((some) =>
  some.flatMap(({ text, entities }) =>
    entities.map((entity) => ({ entity, name: text.slice(entity.start, entity.end), votes: some === gold ? 4 : 1 })),
  ),
);
for (const uses of groupBy(mentions, ({ name }) => name).values()) {
  const [type, votes] = ranked(
    uses,
    ({ entity }) => entity.type,
    (use) => use.votes,
  )[0]!;
  if (votes >= 3 && votes >= AGREEMENT * uses.reduce((sum, use) => sum + use.votes, 0))
    for (const { entity } of uses) entity.type = type;
}

const random = seeded(1);
const kept = records.filter(({ entities }) => random() < KEPT[Math.min(2, entities.length)]!);
console.log(`${kept.length} sentences in ${writeRecords('self-labelled.jsonl', kept)}`);
