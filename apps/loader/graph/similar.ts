import type { Entity, SimilarEdge } from '#shared/graph';
import { wordsOf } from '../resolve/spelling.ts';

/** A tool is no alternative to a library. */
const KIND: Record<string, string> = { Library: 'code', Framework: 'code', Tool: 'tool' };
const MIN_SCORE = 0.2;
const BEST_OVERALL = 3;
const BEST_IN_A_LANGUAGE = 2;
/** Only this many of the largest ecosystems are searched for counterparts. */
const LANGUAGES = 8;
/** A name that this many posts use is an ecosystem or a host, and says nothing of what a library does. */
const FAMOUS_POSTS = 20;
const FILLER = new Set(
  `an the is are was and or of for to in on with that which it its by as from you your be can this these their not all any other more most well also
  use used uses using provide provides provided providing allow allows enable enables enabling based open source free popular simple easy easily powerful
  lightweight small written designed developed developer developers development library libraries framework tool tools toolkit package module utility utilities
  project software application applications program programs programming language languages questions tag about support supports set way ways new`.split(
    /\s+/,
  ),
);

const stem = (word: string): string => word.replace(/(?<=.{3})(ing|ers?|ed|es|e|s)$/, '').replace(/(.)\1$/, '$1');

function stemsOf(text: string): string[] {
  return (text.toLowerCase().match(/[a-z][a-z+#]+/g) ?? []).filter((word) => !FILLER.has(word)).map(stem);
}

/** Words that are often said, and pairs of them, weigh more. Names of languages are left out, so that what is compared is what a thing does. */
function profileOf({ name, description }: Entity, languages: Set<string>): Map<string, number> {
  const stems = stemsOf(description!.replace(name, ' ')).filter((word) => !languages.has(word));
  const counts = new Map<string, number>();
  const pairs = stems.slice(1).map((word, at) => `${stems[at]} ${word}`);
  for (const term of [...stems, ...pairs, ...stemsOf(wordsOf(name).join(' '))])
    counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}

/**
 * For each described library, framework and tool, the few whose descriptions are most like its own
 * (TF-IDF cosine), preferring the better known: overall, and within each large ecosystem.
 * `entities` are most used first.
 */
export function similarEdges(entities: Entity[]): SimilarEdge[] {
  const languages = entities.filter(({ type }) => type === 'Language');
  const languageWords = new Set(
    languages
      .filter(({ name, posts }) => posts >= FAMOUS_POSTS && !name.includes(' '))
      .flatMap(({ name }) => stemsOf(name)),
  );
  const described = entities
    .filter(({ type, description }) => KIND[type] && description)
    .map((entity) => ({ entity, profile: profileOf(entity, languageWords) }));
  const frequency = new Map<string, number>();
  for (const { profile } of described)
    for (const term of profile.keys()) frequency.set(term, (frequency.get(term) ?? 0) + 1);

  const items = described.map(({ entity, profile }) => {
    // A term that only one description has tells nothing of likeness, and a very rare one little more.
    const terms = [...profile].flatMap(([term, count]) => {
      const found = frequency.get(term)!;
      const weight = Math.sqrt(count) * Math.log(1 + described.length / (found + 20)) * (term.includes(' ') ? 0.7 : 1);
      return found > 1 ? [{ term: `${KIND[entity.type]} ${term}`, weight }] : [];
    });
    const length = Math.hypot(...terms.map(({ weight }) => weight));
    const fame = 1 + Math.log10(entity.posts + 0.5) / 2;
    return { entity, fame, terms: terms.map(({ term, weight }) => ({ term, weight: weight / length })) };
  });
  const postings = Map.groupBy(
    items.flatMap(({ terms }, item) => terms.map(({ term, weight }) => ({ term, weight, item }))),
    ({ term }) => term,
  );
  const ecosystems = languages.slice(0, LANGUAGES).map(({ name }) => name);

  const scores = new Float64Array(items.length);
  return items.flatMap(({ entity, terms }, item) => {
    // What no post names can be an answer, but is seldom asked about.
    if (entity.posts === 0) return [];
    const near: number[] = [];
    for (const { term, weight } of terms) {
      for (const other of postings.get(term)!) {
        if (scores[other.item] === 0) near.push(other.item);
        scores[other.item]! += weight * other.weight;
      }
    }
    const merit = (other: number): number => scores[other]! * items[other]!.fame;
    const best = near
      .filter((other) => other !== item && scores[other]! >= MIN_SCORE)
      .sort((a, b) => merit(b) - merit(a) || a - b);
    const chosen = new Set(best.slice(0, BEST_OVERALL));
    for (const language of entity.languages.length > 0 ? ecosystems : []) {
      if (entity.languages.includes(language)) continue;
      for (const other of best
        .filter((other) => items[other]!.entity.languages[0] === language)
        .slice(0, BEST_IN_A_LANGUAGE))
        chosen.add(other);
    }
    const edges = [...chosen].map(
      (other): SimilarEdge => ({
        from: entity.id,
        type: 'SIMILAR_TO',
        to: items[other]!.entity.id,
        score: Math.round(100 * scores[other]!) / 100,
      }),
    );
    for (const other of near) scores[other] = 0;
    return edges;
  });
}
