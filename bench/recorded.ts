import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Document, Finding } from '#shared/messages';
import { Ledger } from '../apps/loader/ledger/ledger.ts';
import { POSTS, RUNS, SYNONYMS, WIKIS } from './corpus.ts';
import { skg } from './measure.ts';

/** The data folder of the whole corpus. It is kept, and brought up to date, between runs. */
export const FULL = join(RUNS, 'full');

export async function ingestCorpus(): Promise<void> {
  if (!existsSync(FULL)) console.error('Ingesting the whole corpus once; this takes minutes.');
  await skg(['ingest', POSTS, WIKIS, SYNONYMS, '--data', FULL]);
}

/** What the model found in each post of the corpus, so that the other stages can be timed without it. */
export function recordedFindings(): (document: Document) => Finding[] {
  const ledger = Ledger.read(FULL);
  const pages = ledger.pages<[number, string, string]>(
    'SELECT json_array(id, hash, findings) AS row FROM documents WHERE id > ? ORDER BY id LIMIT 5000',
    0,
  );
  const byHash = new Map([...pages].flat().map(([, hash, findings]) => [hash, findings]));
  ledger.close();
  return ({ hash }) => JSON.parse(byHash.get(hash) ?? '[]');
}
