import { InputError, messageOf } from '#shared/errors';
import { LINE_TOO_LONG, splitLines } from '#shared/files';
import { LIMITS } from '#shared/limits';
import type { Document } from '#shared/messages';
import { documentsOfItem, errorIn, isItem, type Reply } from '../api/items.ts';
import { type Origin, postOf, synonymOf, wikiOf } from '../documents.ts';
import { type Entry, entriesOf } from '../source.ts';
import { isBlank, quote } from '../values.ts';
import type { Reading } from './format.ts';

function flag(value: unknown): boolean {
  const text = isBlank(value) ? 'false' : String(value).toLowerCase();
  if (!/^(true|false|1|0|yes|no)$/.test(text)) throw new Error(`deleted must be true or false: ${quote(value)}`);
  return /^[t1y]/.test(text);
}

/** One of our own records: a post, a tag wiki or a tag synonym. Field names are read in any letter case. */
function documentOfRecord(value: object, origin: Origin): Document {
  const record: Record<string, unknown> = {};
  for (const [field, content] of Object.entries(value)) record[field.toLowerCase().replace(/[_ ]/g, '')] = content;
  const { id, body, title, tags, created, updated, score, author, license } = record;
  if (id === undefined && 'tag' in record)
    return wikiOf(origin, { tag: record.tag, text: record.text, updated, license });
  if (id === undefined && 'from' in record) return synonymOf(origin, { from: record.from, to: record.to });
  if (id === undefined) throw new Error('this is no post ("id"), tag wiki ("tag") or tag synonym ("from")');
  const deleted = flag(record.deleted);
  // A tombstone needs only an id: questions and answers share one line of numbers.
  const kind = String(record.type ?? (deleted ? 'question' : ''))
    .trim()
    .toLowerCase();
  if (kind !== 'question' && kind !== 'answer')
    throw new Error(`type must be "question" or "answer": ${quote(record.type ?? null)}`);
  return postOf(origin, {
    kind,
    id,
    body,
    title,
    tags,
    created,
    updated,
    score,
    deleted,
    author,
    license,
    parentId: record.parentid,
    authorId: record.authorid,
  });
}

/** The records in a value: itself, a list's members, or an API reply's items. */
function recordsIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(recordsIn);
  const failure = value && errorIn(value as Reply);
  if (failure) throw new Error(`this is an error reply of the API: ${failure}`);
  const items = (value as Reply | null)?.items;
  return Array.isArray(items) ? items : [value];
}

function readRecords(records: unknown[], where: () => string, cursor: string | undefined, reading: Reading): Entry[] {
  return records.flatMap((record, at) =>
    entriesOf(
      () => (records.length > 1 ? `${where()}, item ${at + 1}` : where()),
      at === records.length - 1 ? cursor : undefined,
      () => {
        if (typeof record !== 'object' || record === null)
          throw new Error(`this is not a JSON object: ${quote(record)}`);
        return isItem(record) && !('id' in record)
          ? documentsOfItem(record, reading)
          : [documentOfRecord(record, reading)];
      },
    ),
  );
}

export async function* readJsonLines(chunks: AsyncIterable<string>, reading: Reading): AsyncGenerator<Entry[]> {
  for await (const lines of splitLines(chunks)) {
    yield lines.flatMap(({ number, text }) => {
      if (number <= reading.skip) return [];
      const where = (): string => `${reading.name}, line ${number}`;
      let records: unknown[] = [];
      const failures = entriesOf(where, String(number), () => {
        if (text === undefined) throw new Error(LINE_TOO_LONG);
        records = recordsIn(JSON.parse(text.trim()));
        return [];
      });
      return failures.length > 0 ? failures : readRecords(records, where, String(number), reading);
    });
  }
}

/** One JSON value over many lines, such as a saved reply of the API. */
export async function* readJson(chunks: AsyncIterable<string>, reading: Reading): AsyncGenerator<Entry[]> {
  let text = '';
  for await (const chunk of chunks) {
    text += chunk;
    if (text.length > LIMITS.jsonCharacters)
      throw new InputError(
        `${reading.name} is past the limit of ${LIMITS.jsonCharacters} characters for one JSON value: save it as JSON Lines`,
      );
  }
  let records: unknown[];
  try {
    records = recordsIn(JSON.parse(text));
  } catch (error) {
    throw new InputError(`${reading.name}: ${messageOf(error)}`);
  }
  yield readRecords(records, () => reading.name, undefined, reading);
}
