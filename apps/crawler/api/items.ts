import { decodeHTML } from 'entities/decode';
import type { Document } from '#shared/messages';
import { type Origin, postOf, synonymOf, wikiOf } from '../documents.ts';

/** An item of the Stack Exchange API, from the site or from a saved reply. */
export interface Item {
  question_id?: number;
  answer_id?: number;
  post_id?: number;
  title?: string;
  body?: string;
  tags?: string[];
  score?: number;
  creation_date?: number;
  last_edit_date?: number;
  last_activity_date?: number;
  content_license?: string;
  owner?: { display_name?: string; user_id?: number };
  answers?: Item[];
  tag_name?: string;
  excerpt?: string;
  from_tag?: string;
  to_tag?: string;
}

export interface Reply {
  items?: Item[];
  has_more?: boolean;
  quota_remaining?: number;
  backoff?: number;
  error_id?: number;
  error_name?: string;
  error_message?: string;
}

export function isItem(value: object): value is Item {
  return ['question_id', 'answer_id', 'tag_name', 'from_tag'].some((field) => field in value);
}

export function errorIn({ error_id, error_name, error_message }: Reply): string | undefined {
  return error_id === undefined ? undefined : `${error_name} (${error_id}): ${error_message}`;
}

/** The API escapes everything but `body` for HTML. */
const unescaped = (text: unknown): unknown => (typeof text === 'string' ? decodeHTML(text) : text);

/** The item, then any answers that a question carries. */
export function documentsOfItem(item: Item, origin: Origin): Document[] {
  if (item.tag_name !== undefined) return [wikiOf(origin, { tag: item.tag_name, text: unescaped(item.excerpt ?? '') })];
  if (item.from_tag !== undefined) return [synonymOf(origin, { from: item.from_tag, to: item.to_tag })];
  if (item.body === undefined) throw new Error('body is missing: ask the API with filter=withbody');
  const post = postOf(origin, {
    kind: item.answer_id === undefined ? 'question' : 'answer',
    id: item.answer_id ?? item.question_id,
    parentId: item.question_id,
    title: unescaped(item.title),
    body: item.body,
    tags: item.tags,
    score: item.score,
    created: item.creation_date,
    updated: item.last_edit_date,
    author: unescaped(item.owner?.display_name),
    authorId: item.owner?.user_id,
    license: item.content_license,
  });
  return [
    post,
    ...(item.answers ?? []).flatMap((answer) => documentsOfItem({ question_id: item.question_id, ...answer }, origin)),
  ];
}
