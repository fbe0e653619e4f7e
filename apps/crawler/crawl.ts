import { randomUUID } from 'node:crypto';
import type { RunReport, Tally, Transport } from '#shared/loader-api';
import { log } from '#shared/log';
import { type PostBatch, SIGN_OF_LIFE } from '#shared/messages';
import { type Filters, Sieve } from './filters.ts';
import { Sender } from './sender.ts';
import { Paused, type Source } from './source.ts';

export interface CrawlOptions extends Filters {
  /** Stop after taking this many posts. */
  limit?: number;
  /** Stops reading; what is on its way is still stored. */
  signal?: AbortSignal;
  /** `share` runs from 0 to 1, where the sources' sizes are known. */
  onProgress?(tally: Tally, share: number | undefined): void;
}

const BATCH_DOCUMENTS = 100;
const BATCH_CHARACTERS = 150_000;
const BATCH_ROWS = 5000;

export const INTERRUPTED = 'it was interrupted';

/** One run of the crawler stage. */
class Run {
  readonly id = randomUUID();
  readonly sender: Sender;
  readonly sieve: Sieve;
  ledger = '';
  ignored = 0;
  #sequence = 0;
  #taken = 0;
  #bytesBefore = 0;

  constructor(
    private readonly transport: Transport,
    private readonly options: CrawlOptions,
    private readonly bytes: number,
  ) {
    this.sender = new Sender(transport);
    this.sieve = new Sieve(options, transport.ask);
  }

  get full(): boolean {
    return this.#taken >= (this.options.limit ?? Infinity);
  }

  /** Whatever ends the source, the rows read until then are stored. */
  async crawl(source: Source): Promise<void> {
    const { tags, since, minScore, limit, signal } = this.options;
    // What one set of filters has passed over, another has still to read.
    const filters = JSON.stringify({ tags, since, minScore, limit: source.keepsCursor ? undefined : limit });
    const id = filters === '{}' ? source.id : `${source.id} ${filters}`;
    const start = await this.transport.ask('checkpoint', { run: this.id, source: id, sequence: this.#sequence });
    if (start !== null && source.rereadable) log('info', `Going on after row ${start}, where an earlier run stopped`);
    const empty = (cursor: string | null): PostBatch => ({
      ledger: this.ledger,
      source: id,
      run: this.id,
      sequence: 0,
      cursor,
      filtered: 0,
      failures: [],
      documents: [],
    });
    let batch = empty(start);
    let characters = 0;
    const flush = async (): Promise<void> => {
      const full = { ...batch, sequence: this.#sequence++ };
      const share = this.bytes ? (this.#bytesBefore + (source.position?.() ?? 0)) / this.bytes : undefined;
      [batch, characters] = [empty(batch.cursor), 0];
      await this.sender.send(full, () => this.options.onProgress?.(this.sender.tally, limit ? undefined : share));
    };

    try {
      reading: for await (const entries of source.read(start, this.transport.ask)) {
        const passed = await this.sieve.sift(entries.flatMap(({ document }) => document ?? []));
        for (const { document, failure, ignored, cursor } of entries) {
          if (signal?.aborted) throw new Paused(INTERRUPTED);
          if (this.full) break reading;
          if (document?.edited === SIGN_OF_LIFE) batch.documents.push(document);
          else if (document && passed.has(document)) {
            batch.documents.push(document);
            characters += document.body.length;
            this.#taken++;
          } else if (document) batch.filtered++;
          else if (failure) batch.failures.push(failure);
          else if (ignored) this.ignored++;
          batch.cursor = cursor ?? batch.cursor;
          if (
            batch.documents.length >= BATCH_DOCUMENTS ||
            characters >= BATCH_CHARACTERS ||
            batch.filtered + batch.failures.length >= BATCH_ROWS
          )
            await flush();
        }
      }
      if (!source.keepsCursor) batch.cursor = null;
    } finally {
      await flush().finally(() => this.sender.drain());
      this.#bytesBefore += source.size ?? 0;
    }
  }
}

/**
 * Sends every source through the pipeline and has the graph published. If a source fails, what was
 * read before is still published, and the error is thrown afterwards.
 */
export async function crawl(sources: Source[], transport: Transport, options: CrawlOptions = {}): Promise<RunReport> {
  const run = new Run(
    transport,
    options,
    sources.reduce((sum, { size }) => sum + (size ?? Number.NaN), 0),
  );
  run.ledger = await transport.ask('begin', { run: run.id });
  const finish = (stopped?: string): Promise<RunReport> =>
    transport.ask('finish', { run: run.id, ignored: run.ignored, stopped });
  try {
    await run.sieve.learnThreads(sources, options.signal);
    for (const source of sources) if (!run.full) await run.crawl(source);
  } catch (error) {
    if (error instanceof Paused) return finish(error.message);
    await finish((error as Error).message).catch(() => {});
    throw error;
  }
  return finish();
}
