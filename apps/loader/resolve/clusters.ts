import { type Pair, postsOf } from './counts.ts';
import { clearlyDifferent } from './likeness.ts';
import { splitVersion } from './spelling.ts';
import type { Term, Terms } from './terms.ts';

/** Evidence that two terms are one thing. */
export interface Link {
  a: Term;
  b: Term;
  /** In posts, or what the evidence is worth in them. Brother evidence is weighed against it. */
  strength: number;
  /** Why a name belongs, given the name at the link's other end. */
  reason(other: string): string;
  /** A version or an override: brothers and types do not count against it, and it adds nothing to a chain. */
  firm?: boolean;
}

/** Links this strong rest on an abbreviation, the site's own tags, or several posts. */
export const STRONG = 2;
/** The most links, firm ones aside, between any two names of an entity. */
const LONGEST_CHAIN = 4;
/** A type is trusted to veto a merge once it rests on this many posts. */
const TYPED_POSTS = 3;

/** Terms, merged link by link unless something speaks against it. */
export class Clusters {
  readonly #members = new Map<Term, Term[]>();
  readonly #links = new Map<Term, Link[]>();
  readonly #brothers: Map<Term, { other: Term; weight: number }[]>;
  readonly #apart = new Map<Term, Term[]>();

  /** `tagged` are the terms with a tag and wiki of their own. */
  constructor(
    terms: Terms,
    pairs: Pair[],
    private readonly tagged: Set<Term>,
  ) {
    const sides = pairs.flatMap(({ head, tail, type, weight }) => {
      // Two versions of one thing are brothers too, which says nothing against its names.
      const [a, b] =
        type === 'brother' && !(splitVersion(head.text) && splitVersion(tail.text))
          ? [terms.of(head), terms.of(tail)]
          : [];
      return a && b
        ? [
            { term: a, other: b, weight },
            { term: b, other: a, weight },
          ]
        : [];
    });
    this.#brothers = Map.groupBy(sides, ({ term }) => term);
  }

  /** The terms of the same entity, most used first. */
  of(term: Term): Term[] {
    return this.#members.get(term) ?? [term];
  }

  together(a: Term, b: Term): boolean {
    return this.of(a)[0] === this.of(b)[0];
  }

  keepApart(a: Term, b: Term): void {
    this.#apart.getOrInsert(a, []).push(b);
    this.#apart.getOrInsert(b, []).push(a);
  }

  /** Whether the two are one entity afterwards. */
  merge(link: Link): boolean {
    if (this.together(link.a, link.b)) return true;
    const [large, small] = [this.of(link.a), this.of(link.b)].sort((x, y) => x[0]!.rank - y[0]!.rank) as [
      Term[],
      Term[],
    ];
    if (small.some((term) => this.#apart.get(term)?.some((other) => this.together(other, large[0]!)))) return false;
    if (!link.firm && this.#opposed(link, large, small)) return false;
    const merged = [...large, ...small].sort((x, y) => x.rank - y.rank);
    for (const term of merged) this.#members.set(term, merged);
    for (const term of [link.a, link.b]) this.#links.getOrInsert(term, []).push(link);
    return true;
  }

  #opposed(link: Link, large: Term[], small: Term[]): boolean {
    if (clearlyDifferent(large[0]!.type, small[0]!.type) && postsOf(small) >= TYPED_POSTS) return true;
    // The site keeps two tags apart because they differ.
    if (link.strength < STRONG && [large, small].every((side) => side.some((term) => this.tagged.has(term))))
      return true;
    const brothers = small
      .flatMap((term) => this.#brothers.get(term) ?? [])
      .filter(({ other }) => this.together(other, large[0]!));
    if (brothers.reduce((sum, { weight }) => sum + weight, 0) >= 1000 * link.strength) return true;
    const reach = (term: Term): number => Math.max(...[...this.walk(term).values()].map(({ chain }) => chain));
    return reach(link.a) + 1 + reach(link.b) > LONGEST_CHAIN;
  }

  /** Each term of the entity, with the link by which it is reached from `start`. */
  walk(start: Term): Map<Term, { chain: number; link?: Link; from?: Term }> {
    const reached = new Map<Term, { chain: number; link?: Link; from?: Term }>([[start, { chain: 0 }]]);
    for (const [from, { chain }] of reached) {
      for (const link of this.#links.get(from) ?? []) {
        const next = link.a === from ? link.b : link.a;
        if (!reached.has(next)) reached.set(next, { chain: chain + (link.firm ? 0 : 1), link, from });
      }
    }
    return reached;
  }
}
