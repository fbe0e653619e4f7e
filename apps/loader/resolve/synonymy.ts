import type { Link } from './clusters.ts';
import { type Counts, type Name, postsOf, type Wiki } from './counts.ts';
import { abbreviates, isSubsequence } from './likeness.ts';
import { spellingKey, wordsOf } from './spelling.ts';
import type { Term, Terms } from './terms.ts';

/** A link, and for an abbreviation which end is the short form. */
export interface Claim extends Link {
  short?: Term;
}

/** What the claims are weighed against. */
export interface Standing {
  terms: Terms;
  counts: Counts;
  /** Terms that are versions of others. */
  versioned: Set<Term>;
  /** Terms with a tag and wiki of their own. */
  tagged: Set<Term>;
}

/** Words that only say what kind of thing a name is, and so can follow it without naming another. */
const KINDS = new Set(['js', 'lang', 'language', 'framework', 'ide', 'library', 'editor']);
/** These can too, but as often make another product: `SQL Server`. They count only beside other evidence. */
const LOOSE_KINDS = new Set([
  ...KINDS,
  'browser',
  'protocol',
  'server',
  'db',
  'database',
  'lib',
  'format',
  'os',
  'engine',
  'platform',
]);
/** From this many posts on, a name is too well known to take a synonym on one post's word. */
const WELL_KNOWN = 15;
/** A sentence explains a short form only if it uses it as this share of its posts do: "MAC" is not "Mac". */
export const USUAL_SENSE = 0.15;

const spellings = (term: Term): string[] => [...new Set(term.names.map(({ text }) => text))].slice(0, 6);
const shortens = (short: Term, long: Term): boolean => spellings(long).some((text) => abbreviates(short.text, text));
const shortOf = (a: Term, b: Term): Term | undefined => (shortens(a, b) ? a : shortens(b, a) ? b : undefined);
const byLength = (a: Term, b: Term): [Term, Term] => (a.key.length < b.key.length ? [a, b] : [b, a]);
const suffixOf = (short: string, long: string): string | undefined =>
  long.startsWith(short) ? long.slice(short.length) : undefined;
const withoutFirst = (text: string): string => spellingKey(text.replace(/^\S+?[ -]/, ''));

/** Whether `long` is one word and then `short`, as with a vendor. */
const prefixes = (short: Term, long: Term): boolean => spellings(long).some((text) => withoutFirst(text) === short.key);

/** Vendors sell dialects of a language or standard, which are not the thing itself. */
export const hasVendors = ({ type }: Term): boolean => type !== 'Language' && type !== 'Standard';

/** Whether one name is the other and a further word, like `Spring` and `Spring Core`: a part, not a synonym. */
function narrows(a: Term, b: Term): boolean {
  const [short, long] = byLength(a, b);
  const after = suffixOf(short.key, long.key);
  const endsOnWords = (words: string[]): boolean => words.some((_, at) => words.slice(at).join('') === after);
  return !!after && !KINDS.has(after) && spellings(long).map(wordsOf).some(endsOnWords);
}

/** Whether the tag `from` looks like another name for `to`, and not like a topic that is filed under it. */
function resembles(from: Term, to: Term): boolean {
  const spelled = (key: string): string => key.replace(/^\./, 'dot').replaceAll('+', 'p').replace('#', 'sharp');
  const [short, long] = byLength(from, to);
  if (spelled(from.key) === spelled(to.key)) return true;
  if (from === long)
    return prefixes(short, long)
      ? hasVendors(short)
      : LOOSE_KINDS.has(suffixOf(short.key, long.key) ?? '') && from.type === to.type;
  // `postgres` leads to `postgresql` because it is short for it; `mysqldump` leads to `mysql` for another reason.
  const contracted = from.key[0] === to.key[0] && isSubsequence(from.key.replace(/\d+(?=\D)/, ''), to.key);
  // A product's command, such as `mongod`, is not the product.
  return (contracted || to.key.endsWith(from.key)) && (from.type !== 'Tool' || to.type === 'Tool');
}

/**
 * Consensus relations, weighed by their support. One sentence may explain an abbreviation, or join two
 * rare names, but the better known the names are, the more it takes to say that they are one.
 */
export function consensusClaims({ terms, counts }: Standing): Claim[] {
  const usual = (name: Name): boolean => {
    const { names, posts } = terms.of(name)!;
    return postsOf(names.filter(({ type }) => type === name.type)) >= USUAL_SENSE * posts;
  };
  const stated = counts.pairs.flatMap(({ head, tail, type, posts, weight }) => {
    if (type !== 'consensus' || posts === 0 || !usual(head) || !usual(tail)) return [];
    const [a, b] = [terms.of(head)!, terms.of(tail)!].sort((x, y) => x.rank - y.rank) as [Term, Term];
    return a === b ? [] : [{ a, b, posts, weight }];
  });
  return [...Map.groupBy(stated, ({ a, b }) => `${a.rank} ${b.rank}`).values()].flatMap((group): Claim[] => {
    const { a, b } = group[0]!;
    const posts = postsOf(group);
    const weight = group.reduce((sum, pair) => sum + pair.weight, 0) / 1000;
    const short = shortOf(a, b);
    const rare = a.posts < WELL_KNOWN && b.posts <= 2 * posts && !narrows(a, b);
    const needed = short ? 0.35 : rare ? 0.7 : 1.3 + b.posts / 50;
    const reason = (other: string): string => `stated to be ${other} in ${posts} ${posts === 1 ? 'post' : 'posts'}`;
    return weight < needed ? [] : [{ a, b, short, strength: weight + (short ? 2 : 0), reason }];
  });
}

/** Whether a tag is a name, perhaps with a vendor before it or its kind after it: `apache-kafka`, `atom-editor`. */
export function isTagOf(tag: string, name: string): boolean {
  const [tagKey, key] = [spellingKey(tag), spellingKey(name)];
  return (
    tagKey === key ||
    LOOSE_KINDS.has(suffixOf(key, tagKey) ?? suffixOf(tagKey, key) ?? '') ||
    withoutFirst(tag) === key ||
    withoutFirst(name) === tagKey ||
    abbreviates(tag, name) ||
    abbreviates(name, tag)
  );
}

/** Tag synonyms count only between names that look alike or that a post equates, since many merely redirect a topic. */
export function synonymClaims({ terms, counts }: Standing): Claim[] {
  const couple = (a?: Term, b?: Term): string => String([a?.rank, b?.rank].sort());
  const stated = new Set(
    counts.pairs.flatMap(({ head, tail, type, posts }) =>
      type === 'consensus' && posts > 0 ? couple(terms.of(head), terms.of(tail)) : [],
    ),
  );
  const subjects = new Map(counts.wikis.map(({ tag, subject }) => [tag, subject]));
  const termOf = (tag: string): Term | undefined => {
    const subject = subjects.get(tag);
    const own = terms.spelled(tag).find(({ type }) => type !== 'API');
    return own ?? (subject && isTagOf(tag, subject.text) ? terms.find(subject.text, subject.type) : undefined);
  };
  return counts.synonyms.flatMap(([from, to]): Claim[] => {
    const [a, b] = [termOf(from), termOf(to)];
    if (!a || !b || a === b) return [];
    const short = shortOf(a, b);
    return short || resembles(a, b) || (stated.has(couple(a, b)) && a.type === b.type && !narrows(a, b))
      ? [{ a, b, short, strength: 3, reason: (other) => `a tag synonym of ${other}` }]
      : [];
  });
}

/** Whether a wiki opens by saying what its subject is. */
export function defines({ subject, summary }: Wiki): boolean {
  const rest = subject ? summary.slice(summary.indexOf(subject.text) + subject.text.length) : '';
  return /^(?:\s*\([^)]*\)|,[^,]*,)?\W*(is|are|was|provides|stands)\b/.test(rest);
}

/** The wiki of `apache-kafka` opens with "Kafka is": the tag and that name are one thing. */
export function wikiClaims({ terms, counts, tagged }: Standing): Claim[] {
  return counts.wikis.flatMap((wiki): Claim[] => {
    const { tag, subject } = wiki;
    if (
      !subject ||
      subject.type === 'API' ||
      spellingKey(tag) === spellingKey(subject.text) ||
      !defines(wiki) ||
      !isTagOf(tag, subject.text)
    )
      return [];
    const [a, b] = [terms.find(subject.text, subject.type), terms.find(tag, subject.type)];
    if (!a || !b || a === b) return [];
    const short = shortOf(a, b);
    return short || !tagged.has(a)
      ? [{ a, b, short, strength: 2, reason: (other) => `named with ${other} by a tag and its wiki` }]
      : [];
  });
}

/** Plurals (`PDFs`), and a name followed by its kind (`NetBeans IDE`, `Node.js`). */
export function wordingClaims({ terms }: Standing): Claim[] {
  return terms.all.flatMap((long): Claim[] => {
    const plural = /(?:[A-Z\d]{2}|(?: |[a-z][A-Z])\w+)s$/.test(long.text);
    const ending = plural
      ? 's'
      : [...KINDS].find((kind) => long.key.endsWith(kind) && (kind === 'js' || wordsOf(long.text).at(-1) === kind));
    const short = ending && long.type !== 'API' ? terms.find(long.key.slice(0, -ending.length), long.type) : undefined;
    if (short?.type !== long.type) return [];
    // Where few write the ending, it tells another product apart: `TensorFlow.js`.
    if ((ending === 'js' || ending === 'framework') && short.posts > 3 * long.posts) return [];
    return [{ a: short, b: long, strength: 1, reason: (other) => `another wording of ${other}` }];
  });
}
