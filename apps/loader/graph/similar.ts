import type { Entity, SimilarEdge } from '#shared/graph';
import { groupBy } from '../resolve/counts.ts';

const COMPARED = new Set(['Library', 'Framework', 'Tool']);
const MIN_SCORE = 0.2;
const BEST_OVERALL = 3;
const BEST_IN_A_LANGUAGE = 2;
/** Only this many of the largest ecosystems are searched for counterparts. */
const LANGUAGES = 8;
/** An entity that few posts name is neither asked about nor recommended. */
const MIN_POSTS = 1;
const FILLER =
  /^(a|an|the|is|are|was|and|or|of|for|to|in|on|with|that|which|it|its|by|as|from|you|your|be|can|this|use[sd]?|using|provides?|allows?|based|open|source|free|popular|simple|written|library|framework|tool|package|module)$/;

const stem = (word: string): string => word.replace(/(?<=.{3})(ing|ers?|ed|es|e|s)$/, '').replace(/(.)\1$/, '$1');

function stemsOf(text: string): string[] {
  return (text.toLowerCase().match(/[a-z][a-z\d+#]+/g) ?? []).filter((word) => !FILLER.test(word)).map(stem);
}

/**
 * For each described library, framework and tool, the few whose descriptions are most like its own
 * (TF-IDF cosine): overall, and within each large ecosystem. Its own name and the names of languages
 * are left out, so that what is compared is what it does. `entities` are most used first.
 */
export function similarEdges(entities: Entity[]): SimilarEdge[] {
  const languageWords = new Set(
    entities
      .filter(({ type, posts }) => type === 'Language' && posts >= 20)
      .flatMap(({ name }) => (name.includes(' ') ? [] : stemsOf(name))),
  );
  const described = entities.filter(({ type, description }) => COMPARED.has(type) && description);
  const stems = described.map(({ name, description }) =>
    [...new Set(stemsOf(description!.replace(name, ' ')))].filter((word) => !languageWords.has(word)),
  );
  const frequency = new Map<string, number>();
  for (const word of stems.flat()) frequency.set(word, (frequency.get(word) ?? 0) + 1);

  const items = described.flatMap((entity, at) => {
    if (entity.posts < MIN_POSTS) return [];
    // A word that only one description has tells nothing of likeness.
    const words = stems[at]!.filter((word) => frequency.get(word)! > 1);
    const weights = words.map((word) => Math.log(1 + described.length / frequency.get(word)!));
    const length = Math.hypot(...weights);
    return [
      {
        entity,
        fame: 1 + Math.log10(entity.posts) / 3,
        terms: words.map((word, n) => ({ word, weight: weights[n]! / length })),
      },
    ];
  });
  const postings = groupBy(
    items.flatMap(({ terms }, item) => terms.map(({ word, weight }) => ({ word, weight, item }))),
    ({ word }) => word,
  );
  const ecosystems = new Set(
    entities
      .filter(({ type }) => type === 'Language')
      .slice(0, LANGUAGES)
      .map(({ name }) => name),
  );

  const scores = new Float64Array(items.length);
  return items.flatMap(({ entity, terms }, item) => {
    const near: number[] = [];
    for (const { word, weight } of terms) {
      for (const other of postings.get(word)!) {
        if (scores[other.item] === 0) near.push(other.item);
        scores[other.item]! += weight * other.weight;
      }
    }
    const best = near
      .filter((other) => other !== item && scores[other]! >= MIN_SCORE)
      .sort((a, b) => scores[b]! * items[b]!.fame - scores[a]! * items[a]!.fame || a - b);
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
