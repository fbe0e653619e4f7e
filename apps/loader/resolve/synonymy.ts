import type { Link } from './clusters.ts';
import { type Counts, groupBy, postsOf } from './counts.ts';
import { abbreviates, isSubsequence } from './likeness.ts';
import { spellingKey, wordsOf } from './spelling.ts';
import type { Term, Terms } from './terms.ts';

/** A link, and for an abbreviation which end is the short form. */
export interface Claim extends Link {
  short?: Term;
}

/** Words that say what kind of thing a name is, and so can follow it without naming another. */
const KINDS = new Set([
  'js',
  'lang',
  'language',
  'framework',
  'server',
  'db',
  'database',
  'ide',
  'library',
  'lib',
  'editor',
  'browser',
  'protocol',
  'format',
  'os',
  'engine',
  'game engine',
  'platform',
]);

const spellings = (term: Term): string[] => [...new Set(term.names.map(({ text }) => text))].slice(0, 6);
const shortens = (short: Term, long: Term): boolean => spellings(long).some((text) => abbreviates(short.text, text));
const shortOf = (a: Term, b: Term): Term | undefined => (shortens(a, b) ? a : shortens(b, a) ? b : undefined);

/** What `long` has before and after `short`, if it holds it. */
function around(short: Term, long: Term): { before: string; after: string } | undefined {
  const at = long.key.indexOf(short.key);
  return at < 0 ? undefined : { before: long.key.slice(0, at), after: long.key.slice(at + short.key.length) };
}

/** Whether one name is the other and a further word, like `Spring` and `Spring Core`: a part, not a synonym. */
function narrows(a: Term, b: Term): boolean {
  const [short, long] = a.key.length < b.key.length ? [a, b] : [b, a];
  const after = around(short, long)?.after;
  return (
    !!after &&
    !KINDS.has(after) &&
    spellings(long).some(
      (text) =>
        wordsOf(text).join('').endsWith(after) &&
        wordsOf(text).some((_, at, words) => words.slice(at).join('') === after),
    )
  );
}

function resembles(a: Term, b: Term): boolean {
  const [short, long] = a.key.length < b.key.length ? [a, b] : [b, a];
  const spelled = (key: string): string => key.replace(/^\./, 'dot').replaceAll('+', 'p').replace('#', 'sharp');
  const contracted = short.key[0] === long.key[0] && isSubsequence(short.key.replace(/\d+(?=\D)/, ''), long.key);
  return !narrows(a, b) && (contracted || around(short, long) !== undefined || spelled(a.key) === spelled(b.key));
}

/**
 * Consensus relations, weighed by their support. One sentence may explain an abbreviation or a rare
 * name, but the better known both names are, the more it takes to say that they are one.
 */
export function consensusClaims(terms: Terms, { pairs }: Counts): Claim[] {
  const stated = pairs.flatMap(({ head, tail, type, posts, weight }) => {
    const [a, b] =
      type === 'consensus' && posts > 0 ? [terms.of(head), terms.of(tail)].sort((x, y) => x!.rank - y!.rank) : [];
    return a && b && a !== b ? [{ a, b, posts, weight }] : [];
  });
  return [...groupBy(stated, ({ a, b }) => `${a.rank} ${b.rank}`).values()].flatMap((group): Claim[] => {
    const { a, b } = group[0]!;
    const posts = postsOf(group);
    const weight = group.reduce((sum, pair) => sum + pair.weight, 0) / 1000;
    const short = shortOf(a, b);
    const rare = b.posts <= 2 * posts;
    const needed = short ? 0.4 : rare && !narrows(a, b) ? 0.75 : 1.5 + b.posts / 50;
    if (weight < needed) return [];
    return [
      {
        a,
        b,
        short,
        strength: weight + (short ? 2 : 0),
        reason: (other) => `stated to be ${other} in ${posts} ${posts === 1 ? 'post' : 'posts'}`,
      },
    ];
  });
}

/** A tag's term: that of its own spelling, or else of the name that its wiki opens with. */
function tagFinder(terms: Terms, { wikis }: Counts): (tag: string) => Term | undefined {
  const subjects = new Map(wikis.map(({ tag, subject }) => [tag, subject]));
  return (tag) => {
    const subject = subjects.get(tag);
    const own = terms.spelled(tag).find(({ type }) => type !== 'API');
    if (own || !subject || !isTagOf(tag, subject.text)) return own;
    return terms.find(subject.text, subject.type);
  };
}

/** Whether a tag is a name, perhaps with a vendor before it or its kind after it: `apache-kafka`, `atom-editor`. */
export function isTagOf(tag: string, name: string): boolean {
  const [words, key] = [tag.split('-'), spellingKey(name)];
  const rest = spellingKey(tag).startsWith(key) ? spellingKey(tag).slice(key.length) : undefined;
  return (
    rest === '' ||
    KINDS.has(rest ?? '') ||
    spellingKey(words.slice(1).join('-')) === key ||
    spellingKey(wordsOf(name).slice(1).join(' ')) === spellingKey(tag) ||
    abbreviates(tag, name) ||
    abbreviates(name, tag)
  );
}

/** Tag synonyms count only between names that look alike, since many merely redirect a topic. */
export function synonymClaims(terms: Terms, counts: Counts): Claim[] {
  const termOf = tagFinder(terms, counts);
  return counts.synonyms.flatMap(([from, to]): Claim[] => {
    const [a, b] = [termOf(from), termOf(to)];
    if (!a || !b || a === b) return [];
    const short = shortOf(a, b);
    return short || resembles(a, b)
      ? [{ a, b, short, strength: 3, reason: (other) => `a tag synonym of ${other}` }]
      : [];
  });
}

/** The wiki of `apache-kafka` opens with "Kafka is": the tag and that name are one thing. */
export function wikiClaims(terms: Terms, { wikis }: Counts): Claim[] {
  return wikis.flatMap(({ tag, subject, summary }): Claim[] => {
    if (!subject || subject.type === 'API' || !isTagOf(tag, subject.text)) return [];
    if (
      !/^[^.]{0,60}?\b(is|are|was|provides|stands)\b/.test(
        summary.slice(summary.indexOf(subject.text) + subject.text.length),
      )
    )
      return [];
    const [a, b] = [terms.find(subject.text, subject.type), terms.find(tag, subject.type)];
    return a && b && a !== b
      ? [{ a, b, short: shortOf(a, b), strength: 2, reason: (other) => `named with ${other} by a tag and its wiki` }]
      : [];
  });
}
