import { keyOf } from '#shared/keys';
import type { Ask } from '#shared/loader-api';
import type { Document } from '#shared/messages';
import type { Source } from './source.ts';

export interface Filters {
  /** Posts under any of these tags. An answer follows its question. */
  tags?: string[];
  /** Posts created or edited at or after this time. */
  since?: number;
  minScore?: number;
}

/** Post ids, one bit each: all of Stack Overflow's fit in 10 MB. */
class IdSet {
  readonly #pages = new Map<number, Uint8Array>();

  add(id: number): void {
    const page = this.#pages.get(Math.floor(id / 4096)) ?? new Uint8Array(512);
    this.#pages.set(Math.floor(id / 4096), page);
    page[(id % 4096) >> 3]! |= 1 << (id % 8);
  }

  has(id: number): boolean {
    return (((this.#pages.get(Math.floor(id / 4096))?.[(id % 4096) >> 3] ?? 0) >> (id % 8)) & 1) === 1;
  }
}

/** Decides which documents a run takes. Tombstones and tag synonyms always pass. */
export class Sieve {
  readonly #questions = new IdSet();
  readonly #tagged = new IdSet();

  constructor(
    private readonly filters: Filters,
    private readonly ask: Ask,
  ) {}

  /** An answer can come before its question, or after the place where a run resumes, so files are read once for their tags. */
  async learnThreads(sources: Source[], signal?: AbortSignal): Promise<void> {
    for (const source of this.filters.tags ? sources.filter(({ rereadable }) => rereadable) : []) {
      for await (const entries of source.read(null, this.ask)) {
        if (signal?.aborted) return;
        for (const { document } of entries) if (document) this.#note(document);
      }
    }
  }

  async sift(documents: Document[]): Promise<Set<Document>> {
    const { tags, since, minScore } = this.filters;
    for (const document of documents) this.#note(document);
    const threadOf = ({ site, parent }: Document): string => keyOf(site, 'question', parent ?? '');
    const orphans = tags
      ? documents.filter(({ kind, parent }) => kind === 'answer' && !this.#questions.has(Number(parent)))
      : [];
    const stored = orphans.length > 0 ? await this.ask('tagsOf', { keys: orphans.map(threadOf) }) : {};
    const passes = (document: Document): boolean => {
      if (document.deleted !== undefined || document.kind === 'synonym') return true;
      if (document.kind === 'wiki') return this.#wanted([document.ref]);
      if (since !== undefined && document.edited < since) return false;
      if (minScore !== undefined && (document.score ?? -Infinity) < minScore) return false;
      if (document.kind === 'answer' && this.#tagged.has(Number(document.parent))) return true;
      return this.#wanted(stored[threadOf(document)] ?? document.tags);
    };
    return new Set(documents.filter(passes));
  }

  #wanted(tags: string[] | undefined): boolean {
    return !this.filters.tags || this.filters.tags.some((tag) => tags?.includes(tag));
  }

  #note({ kind, ref, tags }: Document): void {
    if (kind !== 'question' || !this.filters.tags) return;
    this.#questions.add(Number(ref));
    if (this.#wanted(tags)) this.#tagged.add(Number(ref));
  }
}
