import { checkNode } from '#shared/release';
import type { SentenceRecord } from '#shared/sentence';
import { Extractor, type ExtractorOptions } from './apps/extractor/extractor.ts';
import { labelText } from './apps/extractor/records.ts';
import { type QueryOptions, runQuery, savedCypher } from './apps/loader/reading/query.ts';

export { InputError, ServiceError } from '#shared/errors';
export type { RunReport } from '#shared/loader-api';
export type { Mention, SentenceRecord, Triplet } from '#shared/sentence';
export { ingest, type SourceOptions, type StageOptions } from './apps/cli/pipeline.ts';
export type { ExtractorOptions, QueryOptions };

checkNode();

const extractors = new Map<string, Promise<Extractor>>();

/**
 * The entities and triplets of each sentence of some plain text. Backticks mark inline code.
 * The model loads on the first call and stays loaded, without keeping the process alive.
 */
export async function extract(
  text: string,
  { model, device, threads, soft }: ExtractorOptions = {},
): Promise<SentenceRecord[]> {
  const key = JSON.stringify([model, device, threads, soft]);
  const opening = extractors.get(key) ?? Extractor.open({ model, device, threads, soft });
  extractors.set(key, opening);
  opening.catch(() => extractors.delete(key));
  return labelText(await opening, text);
}

/** The rows of read-only Cypher, or of a question from the cookbook: `{ saved: 'peers' }`. */
export async function query<Row = Record<string, unknown>>(
  cypher: string | { saved: string },
  options: QueryOptions = {},
): Promise<Row[]> {
  const { rows } = await runQuery(
    typeof cypher === 'string' ? cypher : savedCypher(cypher.saved, options.parameters ?? {}),
    options,
  );
  return rows as Row[];
}
