import { isoTime, type StatedEdge } from '#shared/graph';
import { EDGE_OF, type EntityType } from '#shared/ontology';
import { byText } from '#shared/ordering';
import { thousandths } from '#shared/score';
import { clearlyDifferent } from '../resolve/likeness.ts';
import type { Node } from './ids.ts';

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
function combine(scores: number[]): number {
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

/** The edges between two entities, from everything said about them. */
export function weighEdges(testimonies: Testimony[], minConfidence: number): StatedEdge[] {
  const ordered = testimonies
    .map((testimony) => ({ ...testimony, merit: merit(testimony) }))
    .sort((a, b) => b.merit - a.merit || byText(a.url, b.url) || byText(a.quote, b.quote));
  const claims = [...Map.groupBy(ordered, ({ from, type }) => `${type} ${from.id}`).values()]
    .filter(([first]) => possible(first!.from.type, first!.type, first!.to.type))
    .map((all) => {
      const posts = [...Map.groupBy(all, ({ url }) => url).values()];
      const scores = posts.map((post) => Math.max(...post.map(({ score }) => score)));
      const weight = scores.reduce((sum, score) => sum + thousandths(score), 0);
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
