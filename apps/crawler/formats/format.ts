import type { Origin } from '../documents.ts';
import type { Entry } from '../source.ts';

export interface Reading extends Origin {
  /** The file, as messages name it. */
  name: string;
  /** How many rows an interrupted run has stored already. A row's cursor is its number. */
  skip: number;
  /** Tags by the id of their wiki's excerpt, from the dump's Tags.xml. */
  wikiTags: Map<string, string>;
}

export type Format = (text: AsyncIterable<string>, reading: Reading) => AsyncIterable<Entry[]>;
