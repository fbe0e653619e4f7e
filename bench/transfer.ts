import { join } from 'node:path';
import type { Mention, Range, Sentence, SentenceRecord } from '#shared/sentence';
import { nameSwapper } from '../apps/extractor/training/name-swap.ts';
import { seeded } from '../apps/extractor/training/random.ts';
import { DATA, readRecords, writeRecords } from './corpus.ts';

// `node dist/bench/transfer.js FILE`: from a quick model's records, the sentences for a teacher to label.
// The corpus has few sentences with two names, so more are made from those few.

const NAMELESS_KEPT = 0.25;
const [SWAPPED, SPLICED] = [150_000, 200_000];
const SWAP_SHARE = 0.6;
const LONGEST_MADE = 260;

const random = seeded(1);
const oneOf = <T>(items: T[]): T => items[Math.floor(random() * items.length)]!;

const gold = await readRecords<SentenceRecord>(join(DATA, 'labelled/train.jsonl.gz'));
const labelled = new Set(gold.map(({ text }) => text));
const found = (await readRecords<SentenceRecord>(process.argv[2]!)).filter(({ text }) => !labelled.has(text));
const rich = [...gold, ...found].filter(({ text, entities }) => entities.length >= 2 && text.length <= LONGEST_MADE);
const mentions = rich.flatMap((record) => record.entities.map((name) => ({ record, name })));
const byType = Map.groupBy(mentions, ({ name }) => name.type);

/** One sentence up to the end of a name, and another from the end of a name of that type. */
function splice(): Sentence {
  const first = oneOf(mentions);
  const second = oneOf(byType.get(first.name.type)!);
  const [cut, resume] = [first.name, second.name].map(({ end }: Mention) => end) as [number, number];
  const moved = second.record.code
    .filter(([start]) => start >= resume)
    .map((range) => range.map((at) => at + cut - resume));
  return {
    text: first.record.text.slice(0, cut) + second.record.text.slice(resume),
    code: [...first.record.code.filter(([, end]) => end <= cut), ...(moved as Range[])],
  };
}

const swapNames = nameSwapper([...gold, ...found], SWAP_SHARE);
const made = [
  ...Array.from({ length: SWAPPED }, () => swapNames(oneOf(rich), random)),
  ...Array.from({ length: SPLICED }, splice),
].filter(({ text }) => text.length <= LONGEST_MADE && !labelled.has(text));
const real = found.filter(({ entities }) => entities.length > 0 || random() < NAMELESS_KEPT);
// By length, so that a GPU's batches need little padding.
const kept = [...new Map([...made, ...real].map(({ text, code }) => [text, { text, code }])).values()].sort(
  (a, b) => a.text.length - b.text.length,
);
console.log(`${kept.length} sentences, ${real.length} of them real, in ${writeRecords('transfer.jsonl', kept)}`);
