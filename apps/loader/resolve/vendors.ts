import type { Clusters, Link } from './clusters.ts';
import { postsOf } from './counts.ts';
import { spellingKey } from './spelling.ts';
import { hasVendors, type Standing } from './synonymy.ts';
import type { Term } from './terms.ts';

/** How many of a word's products must be known by both names before the word counts as a vendor. */
const PROVEN_PRODUCTS = 2;
const PROVEN_SHARE = 0.15;

/** Of the posts that put any word before a name, this share must put the vendor. */
const SOLE_VENDOR = 0.6;

/**
 * Links `Apache Kafka` to `Kafka`. Vendors are learnt: a first word is one if other evidence has
 * already merged enough of its products; half the share will do if the word is itself no technology.
 * A name that follows many words (`Oracle Linux`, `Arch Linux`) stays apart.
 */
export function vendorLinks({ terms, versioned }: Standing, clusters: Clusters): Link[] {
  const prefixed = terms.all.flatMap((long) => {
    const [, word, rest] = /^(\p{L}{2,})[ -](.+)$/u.exec(long.text) ?? [];
    const short = rest && long.type !== 'API' && !versioned.has(long) ? terms.find(rest, long.type) : undefined;
    if (!short || short === long || short.type === 'API' || versioned.has(short)) return [];
    return [
      {
        long,
        short,
        word: word!,
        vendor: spellingKey(word!),
        posts: long.posts,
        proven: clusters.together(long, short),
      },
    ];
  });
  const vendors = new Set(
    [...Map.groupBy(prefixed, ({ vendor }) => vendor)].flatMap(([vendor, products]) => {
      const proven = products.filter((product) => product.proven).length;
      const noTechnology = (terms.find(vendor)?.posts ?? 0) < products.length;
      return proven >= Math.max(PROVEN_PRODUCTS, (PROVEN_SHARE * products.length) / (noTechnology ? 2 : 1))
        ? [vendor]
        : [];
    }),
  );
  // `Open Java Development Kit` already stands for OpenJDK, which is not the JDK.
  const betterKnownOtherwise = (long: Term, short: Term): boolean => clusters.of(long)[0] !== long && short.posts > 2;
  return [...Map.groupBy(prefixed, ({ short }) => short)].flatMap(([short, claims]) => {
    if (!hasVendors(short)) return [];
    // By initial, so that a vendor is no rival of its own abbreviation.
    const share = (vendor: string): number =>
      postsOf(claims.filter((other) => other.vendor[0] === vendor[0] && vendors.has(other.vendor))) / postsOf(claims);
    return claims
      .filter(
        ({ long, vendor }) => vendors.has(vendor) && !betterKnownOtherwise(long, short) && share(vendor) >= SOLE_VENDOR,
      )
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
