import { z } from 'zod';
import { firstIssue, InputError, messageOf } from '#shared/errors';
import { readText } from '#shared/files';
import type { Mention, SentenceRecord } from '#shared/sentence';

const place = z.number().int().nonnegative();
const chance = z.number().min(0).max(1);
const type = z.string().min(1);
const entities = z.array(z.object({ start: place, end: place, type, chances: z.record(type, chance).optional() }));
const triplet = z.object({ head: place, tail: place, type });
const relations = z.array(triplet);

const Ours = z.object({
  text: z.string(),
  code: z.array(z.tuple([place, place])).default([]),
  entities: entities.default([]),
  relations: relations.default([]),
  chances: z.array(triplet.extend({ score: chance })).optional(),
  stratum: z.string().optional(),
});
const Spert = z.object({ tokens: z.array(z.string()), entities, relations });
const Casrel = z.object({ text: z.string(), triple_list: z.array(z.tuple([z.string(), z.string(), z.string()])) });

export type LabelledRecord = SentenceRecord & { stratum?: string };

/** Tokens joined by spaces, with entities moved from token places to offsets. */
export function fromTokens({ tokens, entities, relations }: z.infer<typeof Spert>): SentenceRecord {
  const starts = [0];
  for (const token of tokens) starts.push(starts.at(-1)! + token.length + 1);
  const offset = (token: number): number => starts[token] ?? Infinity;
  return {
    text: tokens.join(' '),
    code: [],
    entities: entities.map(({ start, end, type }) => ({ start: offset(start), end: offset(end) - 1, type })),
    relations,
  };
}

/** As CARE reads it: an entity is one word, where it first occurs, and all have one type. */
function fromCasrel({ text, triple_list }: z.infer<typeof Casrel>): SentenceRecord {
  const tokens = text.split(' ').filter(Boolean);
  const found: Mention[] = [];
  const entity = (name: string): number => {
    const start = tokens.indexOf(name.split(' ').at(-1)!);
    if (start < 0) throw new Error(`"${name}" is not a word of the text`);
    const known = found.findIndex((other) => other.start === start);
    return known >= 0 ? known : found.push({ start, end: start + 1, type: 'Entity' }) - 1;
  };
  const triples = triple_list.map(([head, type, tail]) => ({ head: entity(head), tail: entity(tail), type }));
  return fromTokens({ tokens, entities: found, relations: triples });
}

function parseRecord(value: unknown): LabelledRecord {
  const has = (field: string): boolean => typeof value === 'object' && value !== null && field in value;
  const record: LabelledRecord = has('tokens')
    ? fromTokens(Spert.parse(value))
    : has('triple_list')
      ? fromCasrel(Casrel.parse(value))
      : Ours.parse(value);
  const outside = record.entities.findIndex(({ start, end }) => start >= end || end > record.text.length);
  if (outside >= 0) throw new Error(`entity ${outside} is empty or lies outside the text`);
  for (const [what, triplets] of [
    ['relation', record.relations],
    ['chance', record.chances ?? []],
  ] as const) {
    const loose = triplets.findIndex(({ head, tail }) => Math.max(head, tail) >= record.entities.length);
    if (loose >= 0) throw new Error(`${what} ${loose} names an entity that is not there`);
  }
  return record;
}

/** Labelled sentences: our records, SpERT's or CasRel's, as JSON Lines or one JSON array. */
async function readDataset(path: string): Promise<LabelledRecord[]> {
  const text = await readText(path);
  const records: LabelledRecord[] = [];
  let where = path;
  try {
    const isArray = /^\s*\[/.test(text);
    const rows: unknown[] = isArray ? JSON.parse(text) : text.split('\n');
    rows.forEach((row, at) => {
      where = `${path}, ${isArray ? 'record' : 'line'} ${at + 1}`;
      if (isArray) records.push(parseRecord(row));
      else if ((row as string).trim()) records.push(parseRecord(JSON.parse(row as string)));
    });
  } catch (error) {
    throw new InputError(`${where}: ${error instanceof z.ZodError ? firstIssue(error) : messageOf(error)}`);
  }
  if (records.length === 0) throw new InputError(`${path} holds no sentences`);
  return records;
}

export async function readDatasets(paths: string[]): Promise<LabelledRecord[]> {
  return (await Promise.all(paths.map(readDataset))).flat();
}
