import type { Alias, EdgeFilter, Entity, Evidence, GraphReader, Neighbourhood, StatedEdge } from '#shared/graph';
import { edgeKey } from '../graph/rows.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { evidenceFor } from './evidence.ts';

type Edge = Neighbourhood['edges'][number];

const EDGE_FILTER = `edge.kind = 'edge' AND edge.body IS NOT NULL AND edge.rank >= ?1
  AND (?2 IS NULL OR EXISTS (SELECT 1 FROM json_each(?2) WHERE instr(edge.key, ' ' || value || ' ')))`;
const LONGEST_PATH = 6;
/** Among the entities of a view, each keeps only this many of its strongest edges, so hubs make no hairball. */
const EDGES_EACH = 3;

/** Reads the published graph straight from the ledger, so it works while a loader writes. */
export class LedgerReader implements GraphReader {
  constructor(private readonly ledger: Ledger) {}

  /** The entities that go by a name in any letter case, most used first. */
  named(name: string): Entity[] {
    const ids = this.ledger.all<string>(
      "SELECT DISTINCT json_quote(b) AS row FROM graph INDEXED BY aliases_by_key WHERE kind = 'alias' AND body IS NOT NULL AND a = ?",
      name.trim().toLowerCase(),
    );
    return this.#entities(ids).sort((a, b) => b.posts - a.posts);
  }

  search(text: string, limit: number): (Entity & { matched: string })[] {
    const key = text.trim().toLowerCase();
    if (!key) return [];
    const matching = (condition: string, most: number): [string, string][] =>
      this.ledger.all(
        `SELECT json_array(alias.b, min(alias.a)) AS row FROM graph AS alias INDEXED BY aliases_by_key CROSS JOIN graph AS entity ON entity.kind = 'entity' AND entity.key = alias.b
         WHERE alias.kind = 'alias' AND alias.body IS NOT NULL AND ${condition} GROUP BY alias.b ORDER BY (entity.rank + 1) * iif(min(alias.a) = ?1, 20, 1) DESC, alias.b LIMIT ?2`,
        key,
        most,
      );
    const starts = matching('alias.a >= ?1 AND alias.a < ?1 || char(1114111)', limit);
    const inside = starts.length < limit && key.length > 2 ? matching('instr(alias.a, ?1) > 1', limit) : [];
    const found = new Map(
      [...starts, ...inside.filter(([id]) => !starts.some(([other]) => other === id))].slice(0, limit),
    );
    return this.#entities([...found.keys()]).map((entity) => ({
      ...entity,
      matched: entity.aliases.find((alias) => alias.toLowerCase() === found.get(entity.id)) ?? entity.name,
    }));
  }

  entity(id: string): Entity | undefined {
    return this.#entities([id])[0];
  }

  aliases(id: string): Alias[] {
    const keys = this.entity(id)?.aliases.map((name) => `${id} ${name}`) ?? [];
    return this.#rows('alias', keys);
  }

  edgesOf(id: string, limit: number, filter: EdgeFilter): Neighbourhood {
    const edges = this.#edgesAt([id], filter, limit);
    return { entities: this.#entities([...new Set([id, ...edges.flatMap(({ from, to }) => [from, to])])]), edges };
  }

  view(ids: string[], limit: number, filter: EdgeFilter): Neighbourhood {
    const spokes = ids.flatMap((id) => this.#edgesAt([id], filter, limit));
    const best = (): string[] =>
      this.ledger.all(
        "SELECT json_quote(key) AS row FROM graph INDEXED BY entities_by_posts WHERE kind = 'entity' AND body IS NOT NULL AND (?1 IS NULL OR a IN (SELECT value FROM json_each(?1))) ORDER BY rank DESC LIMIT ?2",
        filter.types ? JSON.stringify(filter.types) : null,
        limit,
      );
    const shown = ids.length > 0 ? [...new Set([...ids, ...spokes.flatMap(({ from, to }) => [from, to])])] : best();
    const among = this.#edges(
      `SELECT edge.key, edge.rank FROM json_each(?4) AS ids CROSS JOIN graph AS edge INDEXED BY edges_from ON edge.a = ids.value
       WHERE ${EDGE_FILTER} AND +edge.b IN (SELECT value FROM json_each(?4))`,
      filter,
      shown,
      -1,
    );
    const ends = Map.groupBy(
      among.flatMap((edge) => [
        { id: edge.from, edge },
        { id: edge.to, edge },
      ]),
      ({ id }) => id,
    );
    const strongest = [...ends.values()].flatMap((all) => all.slice(0, EDGES_EACH).map(({ edge }) => edge));
    return {
      entities: this.#entities(shown),
      edges: [
        ...new Map([...spokes, ...strongest].map((edge) => [edgeKey(edge.from, edge.type, edge.to), edge])).values(),
      ],
    };
  }

  /** A shortest path, searched from both ends, over the best supported edges that give one. */
  path(from: string, to: string, filter: EdgeFilter): Neighbourhood {
    const sides = [from, to].map((id) => ({ reached: new Map<string, Edge[]>([[id, []]]), frontier: [id] }));
    for (let steps = 0; steps < LONGEST_PATH && from !== to; steps++) {
      const [near, far] = sides.toSorted((a, b) => a.frontier.length - b.frontier.length) as [
        (typeof sides)[0],
        (typeof sides)[0],
      ];
      const frontier = new Set(near.frontier);
      const paths: Edge[][] = [];
      near.frontier = [];
      for (const edge of this.#edgesAt([...frontier], filter, -1)) {
        const [here, next] = frontier.has(edge.from) ? [edge.from, edge.to] : [edge.to, edge.from];
        if (near.reached.has(next)) continue;
        near.reached.set(next, [...near.reached.get(here)!, edge]);
        near.frontier.push(next);
        if (far.reached.has(next)) paths.push([...near.reached.get(next)!, ...far.reached.get(next)!.toReversed()]);
      }
      const weakest = (edges: Edge[]): number => Math.min(...edges.map(({ support }) => support));
      const [best] = paths.sort((a, b) => a.length - b.length || weakest(b) - weakest(a));
      if (!best) continue;
      const edges = near === sides[0] ? best : best.toReversed();
      return {
        entities: this.#entities([...new Set([from, ...edges.flatMap((edge) => [edge.from, edge.to])])]),
        edges,
      };
    }
    return { entities: this.#entities([...new Set([from, to])]), edges: [] };
  }

  evidence(edge: Pick<StatedEdge, 'from' | 'type' | 'to'>, limit = -1): Evidence[] {
    return evidenceFor(this.ledger, edge, limit);
  }

  edge(from: string, type: string, to: string): StatedEdge | undefined {
    return this.#rows<StatedEdge>('edge', [edgeKey(from, type, to)])[0];
  }

  #edgesAt(ids: string[], filter: EdgeFilter, limit: number): Edge[] {
    const side = (index: string, near: string, far: string): string =>
      `SELECT edge.key, edge.rank FROM json_each(?4) AS ids CROSS JOIN graph AS edge INDEXED BY ${index} ON edge.${near} = ids.value
       WHERE ${EDGE_FILTER} AND (?3 IS NULL OR (SELECT a FROM graph WHERE kind = 'entity' AND key = edge.${far}) IN (SELECT value FROM json_each(?3)))`;
    return this.#edges(`${side('edges_from', 'a', 'b')} UNION ALL ${side('edges_to', 'b', 'a')}`, filter, ids, limit);
  }

  /** An edge's key and rank say all that a view needs, so its body is never read. Strongest first. */
  #edges(select: string, { minSupport = 1, relations, types }: EdgeFilter, ids: string[], limit: number): Edge[] {
    const list = (values?: string[]): string | null => (values ? JSON.stringify(values) : null);
    return this.ledger
      .all<[string, number]>(
        `SELECT json_array(key, rank) AS row FROM (${select}) ORDER BY rank DESC, key LIMIT ?5`,
        minSupport,
        list(relations),
        list(types),
        list(ids),
        limit,
      )
      .map(([key, rank]) => {
        const [from, type, to] = key.split(' ') as [string, Edge['type'], string];
        return { from, type, to, support: Math.floor(rank), confidence: Math.round(2000 * (rank % 1)) / 1000 };
      });
  }

  #entities(ids: string[]): Entity[] {
    return this.#rows('entity', ids);
  }

  #rows<T>(kind: string, keys: string[]): T[] {
    return this.ledger.all(
      'SELECT body AS row FROM json_each(?) AS keys CROSS JOIN graph ON kind = ? AND graph.key = keys.value WHERE body IS NOT NULL',
      JSON.stringify(keys),
      kind,
    );
  }
}
