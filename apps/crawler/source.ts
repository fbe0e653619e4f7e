import { messageOf } from '#shared/errors';
import type { Ask } from '#shared/loader-api';
import type { Document, Failure } from '#shared/messages';

/** One row of a source: a document, a row that cannot be read, a row that is no post, or only progress. */
export interface Entry {
  document?: Document;
  failure?: Failure;
  ignored?: true;
  /** Where to go on from once this and all earlier entries are stored. */
  cursor?: string;
}

export interface Source {
  /** The ledger keeps a cursor under this name. */
  id: string;
  /** A file is read from its start again once it was read to its end. The site's cursor stays. */
  keepsCursor: boolean;
  /** Whether it can be read twice, which stdin and the site cannot. */
  rereadable: boolean;
  /** Bytes in all and bytes read, where that is known. */
  size?: number;
  position?(): number;
  read(cursor: string | null, ask: Ask): AsyncIterable<Entry[]>;
}

/** A source ends early for a reason that is no fault, and goes on in the next run. */
export class Paused extends Error {}

/** The entries of one row. If `parse` throws, the row is reported and the rest go on. */
export function entriesOf(
  where: () => string,
  cursor: string | undefined,
  parse: () => (Document | undefined)[],
): Entry[] {
  try {
    const entries = parse().map((document): Entry => (document ? { document } : { ignored: true }));
    if (entries.length > 0) entries.at(-1)!.cursor = cursor;
    return entries;
  } catch (error) {
    return [{ failure: { where: where(), reason: messageOf(error) }, cursor }];
  }
}
