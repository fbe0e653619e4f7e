import type { Alias, Entity } from '#shared/graph';
import { isoTime } from '#shared/graph';
import { ranked } from '#shared/ordering';
import type { Ledger } from '../ledger/ledger.ts';
import type { StoredName, StoredPair } from '../ledger/tallies.ts';
import { spellingKey } from '../resolve/spelling.ts';
import type { Node } from './ids.ts';

/** What an entity's mentions add up to. It is kept, since reading a hub's mentions is slow. */
interface Usage extends Pick<Entity, 'posts' | 'years' | 'postsByYear' | 'firstSeen' | 'lastSeen'> {
  /** Posts by the languages of their threads. */
  contexts: [languages: string, posts: number][];
}

type UsageRow = [
  entity: string,
  year: number | null,
  languages: string,
  posts: number,
  first: number | null,
  last: number | null,
];

/** A stated "X is a Python library" counts for as many threads as this. */
const STATEMENT_VOTES = 3;
const ECOSYSTEM_SHARE = 0.5;
const OF_AN_ECOSYSTEM = new Set(['API', 'Library', 'Framework', 'Tool']);
const DESCRIPTION_CHARACTERS = 1000;

function usageOf(rows: UsageRow[]): Usage {
  const total = (some: UsageRow[]): number => some.reduce((sum, row) => sum + row[3], 0);
  const dated = rows.filter(([, year]) => year !== null).sort((a, b) => a[1]! - b[1]!);
  const years = [...Map.groupBy(dated, ([, year]) => year!)];
  return {
    posts: total(rows),
    ...(dated.length > 0 && {
      years: years.map(([year]) => year),
      postsByYear: years.map(([, some]) => total(some)),
      firstSeen: isoTime(Math.min(...years[0]![1].map((row) => row[4]!))),
      lastSeen: isoTime(Math.max(...years.at(-1)![1].map((row) => row[5]!))),
    }),
    contexts: ranked(
      rows.filter((row) => row[2]),
      (row) => row[2],
      (row) => row[3],
    ).slice(0, 40),
  };
}

/** Recounts the entities that have changed, and returns the usage of all. `names.entity` must be current. */
export function refreshUsage(ledger: Ledger, changed: string[], gone: string[]): Map<string, Usage> {
  for (let at = 0; at < changed.length; at += 2000) {
    const page = changed.slice(at, at + 2000);
    const rows = ledger.all<UsageRow>(
      `SELECT json_array(entity, year, languages, count(*), min(created), max(created)) AS row FROM (
         SELECT DISTINCT entity, document, created, languages, CAST(strftime('%Y', created / 1000, 'unixepoch') AS INTEGER) AS year
         FROM json_each(?) AS ids CROSS JOIN names ON entity = ids.value CROSS JOIN mentions ON name = names.id WHERE is_post)
       GROUP BY entity, year, languages`,
      JSON.stringify(page),
    );
    const byEntity = Map.groupBy(rows, ([entity]) => entity);
    ledger.each(
      'INSERT OR REPLACE INTO usage SELECT value->>0, value->>1 FROM json_each(?1)',
      page.map((id) => [id, JSON.stringify(usageOf(byEntity.get(id) ?? []))]),
    );
  }
  ledger.each('DELETE FROM usage WHERE entity IN (SELECT value FROM json_each(?1))', gone);
  const pages = ledger.pages<[string, Usage]>(
    'SELECT json_array(entity, json(usage)) AS row FROM usage WHERE entity > ? ORDER BY entity LIMIT 50000',
    '',
  );
  return new Map([...pages].flat());
}

export function entityRows(
  nodes: Node[],
  usage: Map<string, Usage>,
  pairs: StoredPair[],
  nodeOf: (name: StoredName) => Node | undefined,
): Entity[] {
  const byKey = new Map<string, Node>();
  for (const node of nodes.filter(({ type }) => type !== 'API').reverse())
    for (const alias of node.aliases.keys()) byKey.set(spellingKey(alias), node);
  const stated = Map.groupBy(
    pairs.flatMap(({ head, tail, type, posts }) => {
      const [language, member] =
        type === 'inclusion' ? [nodeOf(head), nodeOf(tail)] : type === 'use' ? [nodeOf(tail), nodeOf(head)] : [];
      return language?.type === 'Language' && member && posts > 0
        ? [{ member, languages: [language], votes: posts * STATEMENT_VOTES }]
        : [];
    }),
    ({ member }) => member,
  );

  const languagesOf = (node: Node, contexts: Usage['contexts']): string[] => {
    if (node.type === 'Language') return [node.name];
    if (byKey.get(node.scope)?.type === 'Language') return [byKey.get(node.scope)!.name];
    if (!OF_AN_ECOSYSTEM.has(node.type)) return [];
    const threads = contexts.map(([keys, votes]) => ({
      languages: [...new Set(keys.split(' ').flatMap((key) => byKey.get(key) ?? []))].filter(
        ({ type }) => type === 'Language',
      ),
      votes,
    }));
    const ballots = [...threads, ...(stated.get(node) ?? [])];
    const total = ballots.reduce((sum, { votes }) => sum + votes, 0);
    const votes = ballots.flatMap(({ languages, votes }) => languages.map(({ name }) => ({ name, votes })));
    return ranked(
      votes,
      ({ name }) => name,
      ({ votes }) => votes,
    ).flatMap(([name, count]) => (count >= ECOSYSTEM_SHARE * total ? [name] : []));
  };

  return nodes.map((node) => {
    const { id, name, type, scope, wiki } = node;
    const { contexts, ...counted } = usage.get(id)!;
    return {
      id,
      name,
      type,
      scope: scope ? (byKey.get(scope)?.name ?? scope) : undefined,
      aliases: [...node.aliases.keys()],
      versions: [...new Set(node.versions.values())].sort(byVersion),
      languages: languagesOf(node, contexts),
      description: wiki?.summary.slice(0, DESCRIPTION_CHARACTERS).toWellFormed(),
      descriptionSource: wiki?.url,
      ...counted,
    };
  });
}

const byVersion = new Intl.Collator('en', { numeric: true }).compare;

export function aliasRows(nodes: Node[]): Alias[] {
  return nodes.flatMap(({ id, aliases }) =>
    [...aliases].map(([name, reason]) => ({ id: `${id} ${name}`, name, key: name.toLowerCase(), reason, entity: id })),
  );
}
