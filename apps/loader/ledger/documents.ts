import { keyOf } from '#shared/keys';
import type { KnownPost, Tally } from '#shared/loader-api';
import { type Extracted, type Finding, type Heading, SIGN_OF_LIFE, SUPERSEDED, type Version } from '#shared/messages';
import { spellingKey } from '../resolve/spelling.ts';
import type { Ledger } from './ledger.ts';

export type Details = Pick<Heading, 'parent' | 'title' | 'tags' | 'score' | 'author' | 'authorId' | 'license'> & {
  summary?: string;
};

interface Stored extends Pick<Heading, 'key' | 'site' | 'kind' | 'ref' | 'edited' | 'seen' | 'hash' | 'alive'> {
  deleted: number | null;
  checked: number;
  thread: string | null;
  created: number | null;
  model: string | null;
  details: Details | null;
}

/** A batch left out a text on an answer that no longer holds, so it must be sent again. */
export class StaleBatch extends Error {}

// SQLite's JSON keeps 15 digits of a float, and `seen` needs 17.
const STORED = `SELECT json_object('key', key, 'site', site, 'kind', kind, 'ref', ref, 'hash', hash, 'checked', checked, 'thread', thread,
    'edited', json(printf('%!.17g', edited)), 'seen', json(printf('%!.17g', seen)), 'alive', json(printf('%!.17g', alive)),
    'deleted', iif(deleted IS NULL, NULL, json(printf('%!.17g', deleted))), 'created', created, 'model', model, 'details', json(details)) AS row
  FROM documents WHERE key IN (SELECT value FROM json_each(?))`;

const STORE = `INSERT INTO documents (key, site, kind, ref, edited, seen, hash, alive, deleted, checked, thread, created, model, details, stage, findings)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
  ON CONFLICT (key) DO UPDATE SET kind = excluded.kind, edited = excluded.edited, seen = excluded.seen, hash = excluded.hash, alive = excluded.alive,
    deleted = excluded.deleted, checked = excluded.checked, thread = excluded.thread, created = excluded.created, model = excluded.model,
    details = excluded.details, stage = iif(excluded.stage, 1, stage), findings = iif(excluded.model IS NULL, NULL, coalesce(excluded.findings, findings))`;

function storedVersions(ledger: Ledger, keys: string[]): Map<string, Stored> {
  return new Map(ledger.all<Stored>(STORED, JSON.stringify(keys)).map((stored) => [stored.key, stored]));
}

/** Versions are ordered by edit, then by when they were seen, then by hash; a tombstone yields only to a later sign of life. */
function stands(version: Version, stored: Stored | undefined): boolean {
  if (!stored) return true;
  if (stored.model === null) return version.alive > (stored.deleted ?? -1);
  const order = version.edited - stored.edited || version.seen - stored.seen;
  return order === 0 ? version.hash >= stored.hash : order > 0;
}

export function compareVersions(ledger: Ledger, versions: Version[]): (string | null)[] {
  const known = storedVersions(
    ledger,
    versions.map(({ key }) => key),
  );
  return versions.map((version) => {
    const stored = known.get(version.key);
    if (!stands(version, stored)) return SUPERSEDED;
    return stored?.hash === version.hash ? stored.model : null;
  });
}

type Outcome = keyof Pick<Tally, 'new' | 'edited' | 'deleted' | 'unchanged' | 'rechecked'>;

/** What the ledger holds of a document once this version has arrived. */
function arrive(stored: Stored | undefined, document: Extracted, model: string): [Stored, Outcome] {
  const { key, site, kind, ref, edited, seen, hash, alive, parent, title, tags, score, author, authorId, license } =
    document;
  const gone = { edited: 0, seen: 0, hash: '', thread: null, created: null, model: null, details: null };
  const before: Stored = stored ?? { key, site, kind, ref, alive: 0, deleted: null, checked: 0, ...gone };
  const next = { ...before, checked: Math.max(before.checked, alive, document.deleted ?? 0) };
  if (edited === SIGN_OF_LIFE)
    return [before.model === null ? next : { ...next, alive: Math.max(before.alive, alive) }, 'rechecked'];
  if (document.deleted !== undefined) {
    next.deleted = Math.max(before.deleted ?? 0, document.deleted);
    return before.model !== null && next.deleted >= before.alive
      ? [{ ...next, ...gone }, 'deleted']
      : [next, 'unchanged'];
  }
  next.alive = Math.max(before.alive, alive);
  if (!stands(document, stored)) return [next, 'unchanged'];
  const sameText = before.model !== null && before.hash === hash;
  if (!document.findings && !sameText) throw new StaleBatch();
  const summary = document.findings ? document.summary : before.details?.summary;
  const details = { parent, title, tags, score, author, authorId, license, summary };
  const thread = kind === 'answer' && parent ? keyOf(site, 'question', parent) : null;
  Object.assign(next, {
    kind,
    edited,
    seen,
    hash,
    thread,
    details,
    created: document.created ?? null,
    model: document.findings ? model : before.model,
  });
  return [next, before.model === null ? 'new' : sameText && next.model === before.model ? 'unchanged' : 'edited'];
}

/** Counts, for each spelling, the documents that use it and those that use it for a language. */
function vote(votes: Map<string, [number, number]>, findings: Finding[], sign: 1 | -1): void {
  const asLanguage = new Map<string, boolean>();
  for (const { text, entities } of findings) {
    for (const [start, end, type] of entities) {
      const key = spellingKey(text.slice(start, end));
      asLanguage.set(key, asLanguage.get(key) || type === 'Language');
    }
  }
  for (const [key, language] of asLanguage) {
    const [languages, total] = votes.get(key) ?? [0, 0];
    votes.set(key, [languages + (language ? sign : 0), total + sign]);
  }
}

/** Stores each document if it is the version that stands, and counts what became of it. Call within a transaction. */
export function storeDocuments(ledger: Ledger, documents: Extracted[], model: string, tally: Tally): void {
  const known = storedVersions(
    ledger,
    documents.map(({ key }) => key),
  );
  const votes = new Map<string, [number, number]>();
  const retagged: string[] = [];
  const tags: [site: string, tag: string, checked: number][] = [];
  for (const document of documents) {
    const before = known.get(document.key);
    const [next, outcome] = arrive(before, document, model);
    tally[outcome]++;
    known.set(next.key, next);
    const findings = outcome === 'new' || outcome === 'edited' ? document.findings : undefined;
    if (outcome === 'edited' || outcome === 'deleted')
      vote(votes, JSON.parse(ledger.value<string>('SELECT findings FROM documents WHERE key = ?', next.key)!), -1);
    if (findings) vote(votes, findings, 1);
    const details = next.details && JSON.stringify(next.details);
    const changed =
      findings ||
      next.created !== (before?.created ?? null) ||
      next.kind !== (before ?? next).kind ||
      details !== (before?.details ? JSON.stringify(before.details) : null);
    const { key, site, kind, ref, edited, seen, hash, alive, deleted, checked, thread, created } = next;
    ledger.run(
      STORE,
      key,
      site,
      kind,
      ref,
      edited,
      seen,
      hash,
      alive,
      deleted,
      checked,
      thread,
      created,
      next.model,
      details,
      changed ? 1 : 0,
      findings ? JSON.stringify(findings) : null,
    );
    if (String(before?.details?.tags) !== String(next.details?.tags)) {
      retagged.push(key);
      for (const tag of next.details?.tags ?? []) tags.push([site, tag, 0]);
    }
    if (kind === 'wiki') tags.push([site, ref, document.seen]);
  }
  // An answer's bare API names take their scope from its question's tags.
  ledger.each('UPDATE documents SET stage = 1 WHERE thread IN (SELECT value FROM json_each(?1))', retagged);
  ledger.each(
    'INSERT INTO tags SELECT value->>0, value->>1, value->>2 FROM json_each(?1) WHERE true ON CONFLICT DO UPDATE SET checked = excluded.checked WHERE excluded.checked > checked',
    tags,
  );
  ledger.each(
    `INSERT INTO spellings SELECT value->>0, value->>1, value->>2 FROM json_each(?1) WHERE true
     ON CONFLICT DO UPDATE SET as_language = as_language + excluded.as_language, total = total + excluded.total`,
    [...votes].map(([key, counts]) => [key, ...counts]),
  );
}

export function tagsOfQuestions(ledger: Ledger, keys: string[]): Record<string, string[]> {
  return Object.fromEntries(
    [...storedVersions(ledger, keys)].flatMap(([key, { details }]) => (details?.tags ? [[key, details.tags]] : [])),
  );
}

export function duePosts(ledger: Ledger, site: string, before: number, limit: number): KnownPost[] {
  return ledger.all(
    `SELECT json_object('id', CAST(ref AS INTEGER), 'kind', kind, 'deleted', json(iif(model IS NULL, 'true', 'false'))) AS row
     FROM documents WHERE kind IN ('question', 'answer') AND site = ? AND checked < ? ORDER BY checked LIMIT ?`,
    site,
    before,
    limit,
  );
}

export function dueTags(ledger: Ledger, site: string, before: number, limit: number): string[] {
  return ledger.all(
    'SELECT json_quote(tag) AS row FROM tags WHERE site = ? AND checked < ? ORDER BY checked, tag LIMIT ?',
    site,
    before,
    limit,
  );
}
