import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseLines } from '#shared/files';
import { PACKAGE_ROOT } from '#shared/paths';
import type { Sentence } from '#shared/sentence';
import { sentencesOf } from '../apps/extractor/facts.ts';
import { isPasted } from '../apps/extractor/text/pasted.ts';

/** Real posts, labelled sentences and the papers' sets. None of it is in the repository. */
export const DATA = process.env.SKG_BENCH_DATA ?? join(PACKAGE_ROOT, '../shared/data');
export const POSTS = join(DATA, 'stackoverflow/posts.jsonl.gz');
export const WIKIS = join(DATA, 'stackoverflow/tag-wikis.jsonl.gz');
export const SYNONYMS = join(DATA, 'stackoverflow/tag-synonyms.jsonl');
export const RUNS = join(PACKAGE_ROOT, 'runs');

export interface RawPost {
  id: number;
  type: 'question' | 'answer';
  body: string;
  title?: string;
  parentId?: number;
  tags?: string[];
  created?: string;
  score?: number;
}

/** The labelled data's split of a question's id or a tag's name. An answer whose question is unknown could be in any. */
export function splitOf(thread: number | string | undefined): 'train' | 'dev' | 'held out' | undefined {
  if (thread === undefined) return undefined;
  const bucket = BigInt(`0x${hash('sha1', String(thread))}`) % 100n;
  return bucket >= 22 ? 'train' : bucket >= 16 ? 'dev' : 'held out';
}

export const threadOf = ({ type, id, parentId }: RawPost): number | undefined => (type === 'question' ? id : parentId);

export async function readRecords<T>(path: string): Promise<T[]> {
  const records: T[] = [];
  for await (const group of parseLines(path, (line) => JSON.parse(line) as T)) records.push(...group);
  return records;
}

/** `count` posts, evenly spread over the threads that nothing was trained or tuned on. */
export async function heldOutPosts(count: number): Promise<RawPost[]> {
  const posts = (await readRecords<RawPost>(POSTS)).filter((post) => splitOf(threadOf(post)) === 'held out');
  return Array.from(
    { length: Math.min(count, posts.length) },
    (_, at) => posts[Math.floor(at * Math.max(1, posts.length / count))]!,
  );
}

/** The sentences that the model would be given. */
export const sentencesIn = (posts: RawPost[]): Sentence[] =>
  posts
    .flatMap(({ type, title, body }) => sentencesOf({ kind: type, title, body }))
    .filter((sentence) => !isPasted(sentence));

/** Writes JSON Lines under runs/, and returns the path. */
export function writeRecords(name: string, records: object[]): string {
  mkdirSync(RUNS, { recursive: true });
  writeFileSync(join(RUNS, name), records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  return join(RUNS, name);
}
