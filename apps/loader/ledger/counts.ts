import type { Finding, Heading } from '#shared/messages';
import type { Ledger } from './ledger.ts';
import { languageKey, statementsOf, type Use } from './statements.ts';

/** One in this many language mentions makes a spelling a language, so that a stray label does not. */
const LANGUAGE_RARITY = 10_000;
const CACHED_NAMES = 200_000;

/** A document's tags are its question's, where the ledger has that. */
export const THREAD_TAGS =
  "coalesce((SELECT details->'tags' FROM documents AS question WHERE question.key = documents.thread), documents.details->'tags')";

type Row = [
  id: number,
  kind: Heading['kind'],
  ref: string,
  created: number | null,
  tags: string[] | null,
  findings: Finding[] | null,
];

/** The spellings that name languages. Where that set has changed, the threads tagged with them are to be counted again. */
function refreshLanguages(ledger: Ledger): Set<string> {
  const now = ledger.all<string>(
    'SELECT json_quote(key) AS row FROM spellings WHERE 2 * as_language > total AND as_language * ? >= (SELECT sum(as_language) FROM spellings) ORDER BY key',
    LANGUAGE_RARITY,
  );
  const [languages, before] = [new Set(now), new Set(ledger.meta<string[]>('languages'))];
  if (String(now) === String([...before])) return languages;
  const moved = ledger
    .all<string>('SELECT DISTINCT json_quote(tag) AS row FROM tags')
    .filter((tag) => languages.has(languageKey(tag)) !== before.has(languageKey(tag)));
  ledger.transaction(() => {
    ledger.setMeta('languages', now);
    if (moved.length === 0) return;
    ledger.run(
      `UPDATE documents SET stage = 1 WHERE stage != 1 AND EXISTS (SELECT 1 FROM json_each(${THREAD_TAGS}) WHERE value IN (SELECT value FROM json_each(?)))`,
      JSON.stringify(moved),
    );
  });
  return languages;
}

/** Brings the counts of names and pairs up to date with the documents. Each page is recounted whole or not at all. */
export function recount(ledger: Ledger): void {
  const languages = refreshLanguages(ledger);
  const ids = new Map<string, number>();
  const idKey = ({ text, type, scope }: Use): string => `${type}\n${scope}\n${text}`;
  const pages = ledger.pages<Row>(
    `SELECT json_array(id, kind, ref, created, json(${THREAD_TAGS}), json(findings)) AS row FROM documents WHERE stage > 0 AND stage = 1 AND id > ? ORDER BY id LIMIT 4000`,
    0,
  );
  for (const page of pages) {
    const said = page.map(([id, kind, , created, tags, findings]) => ({
      id,
      created,
      isPost: kind !== 'wiki',
      ...statementsOf(findings ?? [], tags ?? [], languages),
    }));
    ledger.transaction(() => {
      if (ids.size > CACHED_NAMES) ids.clear();
      const unknown = [...new Map(said.flatMap(({ uses }) => uses.map((use) => [idKey(use), use] as const)))].filter(
        ([key]) => !ids.has(key),
      );
      const names = JSON.stringify(unknown.map(([, { text, type, scope }]) => [text, type, scope]));
      ledger.run(
        'INSERT OR IGNORE INTO names (text, type, scope) SELECT value->>0, value->>1, value->>2 FROM json_each(?)',
        names,
      );
      const found = ledger.all<[number, number]>(
        'SELECT json_array(key, names.id) AS row FROM json_each(?) CROSS JOIN names ON text = value->>0 AND names.type = value->>1 AND scope = value->>2',
        names,
      );
      for (const [at, id] of found) ids.set(unknown[at]![0], id);

      const documents = page.map(([id]) => id);
      for (const table of ['mentions', 'triplets'])
        ledger.each(`DELETE FROM ${table} WHERE document IN (SELECT value FROM json_each(?1))`, documents);
      ledger.each(
        'INSERT INTO mentions SELECT value->>0, value->>1, value->>2, value->>3, value->>4, value->>5 FROM json_each(?1)',
        said.flatMap(({ id, isPost, created, context, uses }) =>
          uses.map((use) => [ids.get(idKey(use)), id, use.score, isPost, created, context]),
        ),
      );
      ledger.each(
        'INSERT INTO triplets SELECT value->>0, value->>1, value->>2, value->>3, value->>4, value->>5, value->>6 FROM json_each(?1)',
        said.flatMap(({ id, statements }) =>
          statements.map(({ head, tail, type, score, best, quote }) => [
            ids.get(idKey(head)),
            ids.get(idKey(tail)),
            type,
            id,
            score,
            best,
            quote,
          ]),
        ),
      );
      ledger.each('UPDATE documents SET stage = 2 WHERE id IN (SELECT value FROM json_each(?1))', documents);
    });
  }
}
