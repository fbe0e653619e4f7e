import type { Document } from '#shared/messages';
import { postOf, wikiOf } from '../documents.ts';
import { isBlank, quote } from '../values.ts';
import type { Reading } from './format.ts';

// Stack Exchange's Posts table, which the dump holds as XML and other exports as CSV.

export const DATE_COLUMNS = ['CreationDate', 'LastEditDate', 'DeletionDate'] as const;
export const COLUMNS = [
  'Id',
  'PostTypeId',
  'ParentId',
  'Title',
  'Body',
  'Tags',
  'Score',
  'OwnerUserId',
  'OwnerDisplayName',
  'ContentLicense',
  ...DATE_COLUMNS,
] as const;
export type Column = (typeof COLUMNS)[number];
export type PostsRow = Partial<Record<Column, string>>;

const KINDS = new Map<string, 'question' | 'answer'>([
  ['1', 'question'],
  ['question', 'question'],
  ['2', 'answer'],
  ['answer', 'answer'],
]);
const WIKI_EXCERPT = '4';
/** Invented posts that the June 2025 dump carries as a watermark, under the Community user. */
const FABRICATED = new Set(['1000000001', '1000000010']);

/** Undefined for a row that is no question, answer or tag wiki excerpt. */
export function documentOfRow(row: PostsRow, reading: Reading): Document | undefined {
  if (row.OwnerUserId === '-1' && FABRICATED.has(row.Id ?? '')) return undefined;
  const type = isBlank(row.PostTypeId)
    ? isBlank(row.ParentId)
      ? '1'
      : '2'
    : row.PostTypeId.trim()
        .toLowerCase()
        .replace(/[.,]0+$/, '');
  const kind = KINDS.get(type);
  if (!kind) {
    if (!/^\d+$/.test(type)) throw new Error(`the post type is not a number: ${quote(row.PostTypeId)}`);
    const tag = type === WIKI_EXCERPT && !row.DeletionDate ? reading.wikiTags.get(row.Id ?? '') : undefined;
    return tag
      ? wikiOf(reading, {
          tag,
          text: row.Body ?? '',
          updated: row.LastEditDate ?? row.CreationDate,
          license: row.ContentLicense,
        })
      : undefined;
  }
  return postOf(reading, {
    kind,
    id: row.Id,
    parentId: row.ParentId,
    title: row.Title,
    body: row.Body,
    tags: row.Tags,
    score: row.Score,
    created: row.CreationDate,
    updated: row.LastEditDate,
    deleted: row.DeletionDate,
    author: row.OwnerDisplayName,
    authorId: row.OwnerUserId,
    license: row.ContentLicense,
  });
}
