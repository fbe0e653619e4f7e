import type { StatedEdge } from '#shared/graph';
import { urlOf } from '#shared/keys';
import type { Heading } from '#shared/messages';
import { EDGE_OF, type EntityType, UNDIRECTED } from '#shared/ontology';
import type { Ledger } from '../ledger/ledger.ts';
import type { StoredPair } from '../ledger/tallies.ts';
import { byText, groupBy } from '../resolve/counts.ts';
import { clearlyDifferent } from '../resolve/likeness.ts';
import type { Resolved } from '../resolve/resolve.ts';
import { type Diff, edgeKey } from './rows.ts';

export interface Node extends Resolved {
  id: string;
}

/** One sentence's statement about two entities. */
export interface Testimony {
  from: Node;
  to: Node;
  type: keyof typeof EDGE_OF;
  score: number;
  quote: string;
  url: string;
  wiki: boolean;
  created: number | null;
  /** The versioned names that it used, such as "iOS 7". */
  versions: string[];
}

/** A pair keeps a relation type that has this share of the weight of its best one, or a tag wiki and another source. */
const WELL_SUPPORTED = 0.25;
/** The model repeats its mistakes, so each further post counts for this much of the one before. */
const ECHO = 0.5;
const QUOTES = 3;
const VERSIONS = 10;

/** The chance that an edge is right, from the calibrated scores of its posts. One post's score stands as it is. */
export function combine(scores: number[]): number {
  return 1 - scores.toSorted((a, b) => b - a).reduce((doubt, score, at) => doubt * (1 - score) ** (ECHO ** at), 1);
}

/** Whether entities of these types can stand in this relation at all. */
function possible(from: EntityType, type: Testimony['type'], to: EntityType): boolean {
  if (type === 'brother') return !clearlyDifferent(from, to);
  if (type === 'inclusion') return from !== 'API' || to === 'API';
  return true;
}

const COMPARING =
  /\b(vs|versus|than|instead|alternatives?|similar(ly)?|unlike|like|such as|compar\w+|differen\w+|equivalent|replac\w+|switch\w*|migrat\w+|prefer\w*)\b/i;

/** Brothers are rivals or companions. Only rivals are weighed against each other. */
const compares = ({ type, quote }: Testimony): boolean => type === 'brother' && COMPARING.test(quote);

/** A short sentence, a tag wiki's, or one that compares, makes the better quote. */
function merit(testimony: Testimony): number {
  const { score, wiki, quote } = testimony;
  return (
    (compares(testimony) ? 0.02 : 0) +
    score +
    (wiki ? 0.05 : 0) -
    Math.max(0, quote.length - 120) / 2000 -
    (quote.endsWith('?') ? 0.1 : 0)
  );
}

export const isoTime = (time: number): string => new Date(time).toISOString();

/** The edges between two entities, from everything said about them. */
export function weighEdges(testimonies: Testimony[], minConfidence: number): StatedEdge[] {
  const ordered = testimonies
    .map((testimony) => ({ ...testimony, merit: merit(testimony) }))
    .sort((a, b) => b.merit - a.merit || byText(a.url, b.url) || byText(a.quote, b.quote));
  const claims = [...groupBy(ordered, ({ from, type }) => `${type} ${from.id}`).values()]
    .filter(([first]) => possible(first!.from.type, first!.type, first!.to.type))
    .map((all) => {
      const posts = [...groupBy(all, ({ url }) => url).values()];
      const scores = posts.map((post) => Math.max(...post.map(({ score }) => score)));
      const weight = scores.reduce((sum, score) => sum + Math.round(score * 1000), 0);
      return { ...all[0]!, all, scores, weight, best: posts.map(([best]) => best!) };
    });
  const heaviest = Math.max(0, ...claims.map(({ weight }) => weight));
  return claims.flatMap(({ from, type, to, all, scores, weight, best }): StatedEdge[] => {
    const against = claims.find((other) => other.type === type && other.from !== from)?.weight ?? 0;
    const fromWiki = best.some(({ wiki }) => wiki);
    if (weight <= against || (weight < WELL_SUPPORTED * heaviest && !(fromWiki && best.length > 1))) return [];
    const confidence = Math.round(1000 * combine(scores) * (1 - against / (weight + against) / 2)) / 1000;
    if (confidence < minConfidence) return [];
    const times = best.flatMap(({ created }) => created ?? []).sort((a, b) => a - b);
    const quoted = [...new Map(best.toReversed().map((post) => [post.quote, post])).values()]
      .sort((a, b) => best.indexOf(a) - best.indexOf(b))
      .slice(0, QUOTES);
    return [
      {
        from: from.id,
        type: EDGE_OF[type],
        to: to.id,
        support: best.length,
        compared: type === 'brother' ? best.filter(compares).length : undefined,
        confidence,
        fromWiki,
        versions: [...new Set(all.flatMap(({ versions }) => versions))].sort().slice(0, VERSIONS),
        evidence: quoted.map(({ quote }) => quote),
        sources: quoted.map(({ url }) => url),
        ...(times.length > 0 && { firstSeen: isoTime(times[0]!), lastSeen: isoTime(times.at(-1)!) }),
      },
    ];
  });
}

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
  const byCouple = groupBy(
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
    const edges = [...groupBy(kept, ({ from, to }) => couple(from.id, to.id)).values()].flatMap((group) =>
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
