import { hash } from 'node:crypto';
import { keyOf } from '#shared/keys';
import { LIMITS } from '#shared/limits';
import type { Document } from '#shared/messages';
import { type DateOrder, isBlank, quote, tagsOf, timeOf, wholeNumber } from './values.ts';

export interface Origin {
  site: string;
  /** It comes from the site itself, so it exists now, whatever was once said of its deletion. */
  live?: boolean;
  dateOrder?: DateOrder;
}

/** A post as some format gave it, unchecked. `deleted` is true, or the time of deletion. */
export type PostFields = { kind: 'question' | 'answer' } & Partial<
  Record<
    | 'id'
    | 'body'
    | 'title'
    | 'parentId'
    | 'tags'
    | 'created'
    | 'updated'
    | 'score'
    | 'deleted'
    | 'author'
    | 'authorId'
    | 'license',
    unknown
  >
>;

let lastSeen = 0;

/** Now, but always later than the last call: of two rows for one post, the second stands. */
function seenNow(): number {
  lastSeen = Math.max(Date.now(), lastSeen + 0.001);
  return lastSeen;
}

function textOf(field: string, value: unknown, limit: number): string {
  if (typeof value !== 'string')
    throw new Error(
      value === undefined || value === null ? `${field} is missing` : `${field} is not text: ${quote(value)}`,
    );
  if (value.length > limit) throw new Error(`${field} has ${value.length} characters; the limit is ${limit}`);
  // Half a surrogate pair, or a NUL, cannot be stored or sent as it is.
  return value.toWellFormed().replaceAll('\0', ' ');
}

function optionalText(field: string, value: unknown, limit: number): string | undefined {
  return value === undefined || value === null
    ? undefined
    : textOf(field, typeof value === 'number' ? String(value) : value, limit).trim() || undefined;
}

const tagOf = (field: string, value: unknown): string => {
  const tag = optionalText(field, value, LIMITS.nameCharacters);
  if (!tag) throw new Error(`${field} is missing`);
  return tag.toLowerCase();
};

const hashOf = (...texts: string[]): string =>
  hash('sha1', texts.join('\0').replaceAll('\r\n', '\n').trim(), 'base64url');

export function postOf({ site, live, dateOrder }: Origin, fields: PostFields): Document {
  const { kind } = fields;
  const id = wholeNumber('id', fields.id);
  if (id === undefined || id < 0) throw new Error(id === undefined ? 'id is missing' : `id is negative: ${id}`);
  const created = timeOf('the creation date', fields.created, dateOrder);
  const updated = timeOf('the edit date', fields.updated, dateOrder);
  const seen = seenNow();
  const edited = updated ?? created ?? 0;
  const key = keyOf(site, kind, id);
  const ref = String(id);
  if (fields.deleted !== false && !isBlank(fields.deleted)) {
    const deleted =
      fields.deleted === true ? (updated ?? seen) : timeOf('the deletion date', fields.deleted, dateOrder);
    return { key, site, kind, ref, edited, seen, hash: '', alive: 0, deleted, body: '' };
  }
  const body = textOf('body', fields.body, LIMITS.postCharacters);
  const title = kind === 'question' ? optionalText('title', fields.title, 2000) : undefined;
  const tags = tagsOf(fields.tags)?.map((tag) => tagOf('a tag', tag));
  if (tags && tags.length > LIMITS.tags)
    throw new Error(`the post has ${tags.length} tags; the limit is ${LIMITS.tags}`);
  return {
    key,
    site,
    kind,
    ref,
    edited,
    seen,
    hash: hashOf(title ?? '', body),
    alive: live ? seen : edited,
    parent: kind === 'answer' ? wholeNumber('the parent id', fields.parentId)?.toString() : undefined,
    title,
    tags,
    created,
    score: wholeNumber('score', fields.score),
    author: optionalText('author', fields.author, LIMITS.nameCharacters),
    authorId: wholeNumber("the author's id", fields.authorId),
    license: optionalText('license', fields.license, LIMITS.nameCharacters),
    body,
  };
}

function tagDocument(
  { site, live }: Origin,
  kind: 'wiki' | 'synonym',
  tag: string,
  content: string,
  updated = 0,
): Document {
  const seen = seenNow();
  const edited = live ? seen : updated;
  return {
    key: keyOf(site, kind, tag),
    site,
    kind,
    ref: tag,
    edited,
    seen,
    hash: hashOf(content),
    alive: edited,
    body: '',
  };
}

export function wikiOf(
  origin: Origin,
  fields: { tag: unknown; text: unknown; updated?: unknown; license?: unknown },
): Document {
  const body = textOf('text', fields.text, LIMITS.postCharacters);
  const updated = timeOf('the edit date', fields.updated, origin.dateOrder);
  const license = optionalText('license', fields.license, LIMITS.nameCharacters);
  return { ...tagDocument(origin, 'wiki', tagOf('tag', fields.tag), body, updated), license, body };
}

export function synonymOf(origin: Origin, fields: { from: unknown; to: unknown }): Document {
  const parent = tagOf('to', fields.to);
  return { ...tagDocument(origin, 'synonym', tagOf('from', fields.from), parent), parent };
}
