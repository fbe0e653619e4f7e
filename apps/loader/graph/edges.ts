import { urlOf } from '#shared/keys';
import type { Heading } from '#shared/messages';
import { EDGE_OF, UNDIRECTED } from '#shared/ontology';
import { byText } from '#shared/ordering';
import type { Ledger } from '../ledger/ledger.ts';
import type { StoredPair } from '../ledger/tallies.ts';
import type { Node } from './ids.ts';
import { type Diff, edgeKey } from './rows.ts';
import { type Testimony, weighEdges } from './weighing.ts';

/** An undirected edge is stored from the entity that sorts first by what it is, not by its id's history. */
export function inOrder<T extends { name: string; type: string; scope?: string }>(a: T, b: T): [T, T] {
  return (byText(a.name, b.name) || byText(a.type, b.type) || byText(a.scope ?? '', b.scope ?? '')) <= 0
    ? [a, b]
    : [b, a];
}

export interface EdgeWork {
  pairs: StoredPair[];
  nodeOf(name: StoredPair['head']): Node | undefined;
  /** Whether a name now stands for another entity, or for one that has changed its name or type. */
  moved(name: StoredPair['head']): boolean;
  isDropped(from: Node, type: string, to: Node): boolean;
  minConfidence: number;
}

type TripletRow = [
  pair: number,
  score: number,
  quote: string,
  site: string,
  kind: Heading['kind'],
  ref: string,
  created: number | null,
];

/** Weighs again the edges of every two entities about which anything has changed. */
export function projectEdges(
  ledger: Ledger,
  diff: Diff,
  { pairs, nodeOf, moved, isDropped, minConfidence }: EdgeWork,
): void {
  const couple = (a: string | null | undefined, b: string | null | undefined): string =>
    a && b && a !== b ? (a < b ? `${a} ${b}` : `${b} ${a}`) : '';
  const coupleNow = ({ head, tail }: StoredPair): string => couple(nodeOf(head)?.id, nodeOf(tail)?.id);
  const stated = pairs.filter(({ type }) => type !== 'consensus');
  const touched = new Set(
    stated
      .filter(({ dirty, head, tail }) => dirty || moved(head) || moved(tail))
      .flatMap((pair) => [coupleNow(pair), couple(pair.head.entity, pair.tail.entity)]),
  );
  touched.delete('');
  const byCouple = Map.groupBy(
    stated.filter((pair) => pair.posts > 0 && touched.has(coupleNow(pair))),
    coupleNow,
  );

  const couples = [...touched];
  for (let at = 0; at < couples.length; at += 2000) {
    const page = couples.slice(at, at + 2000);
    const members = page.flatMap((key) => byCouple.get(key) ?? []);
    const rows = ledger.all<TripletRow>(
      `SELECT json_array(pair.key, score, quote, site, kind, ref, created) AS row FROM json_each(?) AS pair
       CROSS JOIN triplets ON head = pair.value->>0 AND tail = pair.value->>1 AND triplets.type = pair.value->>2 CROSS JOIN documents ON documents.id = document`,
      JSON.stringify(members.map(({ head, tail, type }) => [head.id, tail.id, type])),
    );
    const testimonies = rows.map(([member, score, quote, site, kind, ref, created]): Testimony => {
      const { head, tail, type } = members[member]!;
      const [from, to] = UNDIRECTED.has(type) ? inOrder(nodeOf(head)!, nodeOf(tail)!) : [nodeOf(head)!, nodeOf(tail)!];
      const versions = [head, tail].flatMap((name) =>
        nodeOf(name)!.versions.has(name.text) ? `${nodeOf(name)!.name} ${nodeOf(name)!.versions.get(name.text)}` : [],
      );
      return {
        from,
        to,
        type: type as Testimony['type'],
        score: score / 1000,
        quote,
        url: urlOf({ site, kind, ref }),
        wiki: kind === 'wiki',
        created,
        versions,
      };
    });
    const kept = testimonies.filter(({ from, type, to }) => !isDropped(from, EDGE_OF[type], to));
    const edges = [...Map.groupBy(kept, ({ from, to }) => couple(from.id, to.id)).values()].flatMap((group) =>
      weighEdges(group, minConfidence),
    );
    const keys = new Set(edges.map(({ from, type, to }) => edgeKey(from, type, to)));
    const before = ledger.all<string>(
      `SELECT json_quote(graph.key) AS row FROM json_each(?) AS ends CROSS JOIN graph INDEXED BY edges_from
       ON kind = 'edge' AND body IS NOT NULL AND a = ends.value->>0 AND b = ends.value->>1`,
      JSON.stringify(page.flatMap((key) => [key.split(' '), key.split(' ').reverse()])),
    );
    diff.remove(
      'edge',
      before.filter((key) => !keys.has(key)),
    );
    diff.put('edge', edges);
  }
}
