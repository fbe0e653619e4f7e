import type { GraphRows, Published } from '#shared/graph';
import type { Change } from '#shared/loader-api';
import type { Ledger } from '../ledger/ledger.ts';

export type Kind = keyof GraphRows;
export const edgeKey = (from: string, type: string, to: string): string => `${from} ${type} ${to}`;

/** How each kind of row is found: by its key, two indexed columns, and a rank. */
const INDEXED: {
  [K in Kind]: (row: GraphRows[K]) => [key: string, a: string | null, b: string | null, rank: number | null];
} = {
  entity: ({ id, type, posts }) => [id, type, null, posts],
  // An alias ranks 1 if it is a merge, and not just the entity's own name.
  alias: ({ id, key, entity, reason }) => [id, key, entity, reason.startsWith('its ') ? 0 : 1],
  post: ({ key }) => [key, null, null, null],
  edge: ({ from, type, to, support, confidence }) => [edgeKey(from, type, to), from, to, support + confidence / 2],
  similar: ({ from, type, to }) => [edgeKey(from, type, to), from, to, null],
};

const PUT = `INSERT INTO graph (kind, key, a, b, rank, body, diff, added) SELECT ?2, value->>0, value->>1, value->>2, value->>3, value->>4, ?3, ?4 FROM json_each(?1) WHERE true
  ON CONFLICT (kind, key) DO UPDATE SET a = excluded.a, b = excluded.b, rank = excluded.rank, body = excluded.body, diff = excluded.diff,
    added = iif(body IS NULL, excluded.added, added)
  WHERE body IS NOT excluded.body`;

/** The rows that one publish changes, stamped with its number. A row that is put unchanged keeps its old stamp. */
export class Diff {
  readonly number: number;
  readonly time = new Date().toISOString();

  constructor(private readonly ledger: Ledger) {
    this.number = ledger.diff + 1;
  }

  put<K extends Kind>(kind: K, rows: GraphRows[K][]): void {
    this.ledger.each(
      PUT,
      rows.map((row) => [...INDEXED[kind](row), JSON.stringify(row)]),
      kind,
      this.number,
      this.time,
    );
  }

  remove(kind: Kind, keys: string[]): void {
    this.ledger.each(
      "UPDATE graph SET body = NULL, diff = ?3, b = iif(kind = 'entity', NULL, b) WHERE kind = ?2 AND body IS NOT NULL AND key IN (SELECT value FROM json_each(?1))",
      keys,
      kind,
      this.number,
    );
  }

  /** Makes these the only rows of their kind. */
  replace<K extends Kind>(kind: K, rows: GraphRows[K][]): void {
    const stored = new Set<string>();
    // Bodies are compared as text. A page is its last key, then a body a line.
    const page = `SELECT max(key) || char(10) || group_concat(body, char(10))
      FROM (SELECT key, body FROM graph WHERE kind = ? AND key > ? AND body IS NOT NULL ORDER BY key LIMIT 50000)`;
    for (
      let lines = [''];
      (lines = this.ledger.value<string | null>(page, kind, lines[0]!)?.split('\n') ?? []).length > 0;
    ) {
      for (let at = 1; at < lines.length; at++) stored.add(lines[at]!);
    }
    const changed = rows.filter((row) => !stored.delete(JSON.stringify(row)));
    const keyOf = (row: GraphRows[K]): string => INDEXED[kind](row)[0];
    const kept = new Set(changed.map(keyOf));
    this.put(kind, changed);
    this.remove(
      kind,
      [...stored].map((body) => keyOf(JSON.parse(body))).filter((key) => !kept.has(key)),
    );
  }

  /** Says where removed entities went, so that a sink can carry users' relationships along. */
  merged(merges: Map<string, string>): void {
    for (const [from, into] of merges)
      this.ledger.run("UPDATE graph SET b = ? WHERE kind = 'entity' AND key = ?", into, from);
  }

  count(kind: Kind, where = 'true'): Change {
    const count = (condition: string): number =>
      this.ledger.value<number>(
        `SELECT count(*) FROM graph WHERE kind = ?1 AND diff = ?2 AND ${where} AND iif(body IS NULL, 'removed', iif(added = ?3, 'added', '')) = ?4`,
        kind,
        this.number,
        this.time,
        condition,
      )!;
    return { added: count('added'), removed: count('removed') };
  }
}

/** The published rows that changed after a diff, in pages. */
export function* readRows<K extends Kind>(
  ledger: Ledger,
  kind: K,
  after = 0,
  size = 5000,
): Generator<Published<GraphRows[K]>[]> {
  const diffs =
    after === 0
      ? [null]
      : ledger.all<number>('SELECT DISTINCT diff AS row FROM graph WHERE kind = ? AND diff > ?', kind, after);
  for (const diff of diffs) {
    const pages =
      diff === null
        ? ledger.pages<[string, GraphRows[K], string]>(
            'SELECT json_array(key, json(body), added) AS row FROM graph WHERE key > ? AND kind = ? AND body IS NOT NULL ORDER BY key LIMIT ?',
            '',
            kind,
            size,
          )
        : ledger.pages<[number, GraphRows[K], string]>(
            'SELECT json_array(rowid, json(body), added) AS row FROM graph WHERE rowid > ? AND kind = ? AND diff = ? AND body IS NOT NULL ORDER BY rowid LIMIT ?',
            0,
            kind,
            diff,
            size,
          );
    for (const page of pages) yield page.map(([, row, addedAt]) => ({ ...row, addedAt }));
  }
}

/** The keys of the rows removed after a diff. */
export function removedKeys(ledger: Ledger, kind: Kind, after: number): string[] {
  return ledger.all(
    'SELECT json_quote(key) AS row FROM graph WHERE kind = ? AND diff > ? AND body IS NULL',
    kind,
    after,
  );
}

/** Those of the keys that the graph lacks. */
export function absentKeys(ledger: Ledger, kind: Kind, keys: string[]): string[] {
  return ledger.all(
    'SELECT json_quote(value) AS row FROM json_each(?) AS given WHERE NOT EXISTS (SELECT 1 FROM graph WHERE kind = ? AND graph.key = given.value AND body IS NOT NULL)',
    JSON.stringify(keys),
    kind,
  );
}

/** The living entity that a removed one was merged into, through any number of merges. */
export function survivorOf(ledger: Ledger, id: string): string | undefined {
  return ledger.value<string>(
    `WITH RECURSIVE chain (id) AS (SELECT ?1 UNION SELECT b FROM graph, chain WHERE kind = 'entity' AND key = chain.id AND body IS NULL AND b IS NOT NULL)
     SELECT id FROM chain, graph WHERE kind = 'entity' AND key = id AND body IS NOT NULL`,
    id,
  );
}
