import { join } from 'node:path';
import type { SentenceRecord } from '#shared/sentence';
import { seeded } from '../apps/extractor/training/random.ts';
import { DATA, readRecords, writeRecords } from './corpus.ts';

// `node dist/bench/transfer.js FILE`: from a quick model's records, the sentences worth a slow teacher's time.

/** The share to keep of those that teach little, by their number of names. */
const KEPT = [0.05, 0.1, 1];
const WELL_KNOWN = 3;

const namesOf = ({ text, entities }: SentenceRecord): string[] =>
  entities.map(({ start, end }) => text.slice(start, end).toLowerCase());

const gold = await readRecords<SentenceRecord>(join(DATA, 'labelled/train.jsonl.gz'));
const labelled = new Set(gold.map(({ text }) => text));
const uses = Map.groupBy(gold.flatMap(namesOf), (name) => name);
const isRare = (name: string): boolean => (uses.get(name)?.length ?? 0) < WELL_KNOWN;

const random = seeded(1);
const kept = (await readRecords<SentenceRecord>(process.argv[2]!))
  .filter(({ text }) => !labelled.has(text))
  .filter((record) => namesOf(record).some(isRare) || random() < KEPT[Math.min(2, record.entities.length)]!)
  .map(({ text, code }) => ({ text, code }));
console.log(`${kept.length} sentences in ${writeRecords('transfer.jsonl', kept)}`);
