import type { Clusters, Link } from './clusters.ts';
import { groupBy } from './counts.ts';
import { spellingKey } from './spelling.ts';
import type { Term, Terms } from './terms.ts';

/** How many of a word's products must be known by both names before the word counts as a vendor. */
const PROVEN_PRODUCTS = 2;
const PROVEN_SHARE = 0.25;
const UNPROVEN_PRODUCTS = 3;

/**
 * Links `Apache Kafka` to `Kafka`. Vendors are learnt: a first word is one if other evidence has
 * already merged enough of its products, or if it heads several products and is itself no technology.
 * A product that two vendors claim (`Oracle Linux`, `Amazon Linux`), or whose two names each have a
 * tag wiki, stays apart.
 */
export function vendorLinks(terms: Terms, clusters: Clusters, described: Set<Term>): Link[] {
  const prefixed = terms.all.flatMap((long) => {
    const [, word, rest] = long.names.map(({ text }) => /^(\p{L}{2,})[ -](.+)$/u.exec(text)).find(Boolean) ?? [];
    const short = rest && long.type !== 'API' ? terms.find(rest, long.type) : undefined;
    return short && short !== long && short.type !== 'API'
      ? [{ long, short, word: word!, vendor: spellingKey(word!), proven: clusters.together(long, short) }]
      : [];
  });
  const branded = [...groupBy(prefixed, ({ vendor }) => vendor)].flatMap(([vendor, products]) => {
    const proven = products.filter((product) => product.proven).length;
    const noTechnology =
      (terms.find(vendor)?.posts ?? 0) < products.length && products.length >= UNPROVEN_PRODUCTS && proven > 0;
    return noTechnology || proven >= Math.max(PROVEN_PRODUCTS, PROVEN_SHARE * products.length) ? products : [];
  });
  return [...groupBy(branded, ({ short }) => short)].flatMap(([short, claims]) => {
    const rivals =
      groupBy(
        claims.filter(({ proven }) => !proven),
        ({ vendor }) => vendor[0],
      ).size > 1;
    // Vendors sell dialects of a language or standard, which are not the thing itself.
    if (rivals || short.type === 'Language' || short.type === 'Standard') return [];
    return claims
      .filter(({ long }) => !(described.has(long) && described.has(short)))
      .map(
        ({ long, word }): Link => ({
          a: long,
          b: short,
          strength: 1.5,
          reason: (other) => `${other}, but for the vendor ${word}`,
        }),
      );
  });
}
