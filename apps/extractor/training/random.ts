export type Random = () => number;

/** Numbers in [0, 1) from a seed (a Weyl sequence through MurmurHash3's finaliser). */
export function seeded(seed: number): Random {
  let state = Math.imul(seed + 1, 0x2c1b3c6d);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let x = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
    return ((x ^ (x >>> 16)) >>> 0) / 2 ** 32;
  };
}

/** At most `count` of the items, in their order. */
export function sample<T>(items: T[], count: number, random: Random): T[] {
  let wanted = count;
  return items.filter((_, at) => random() * (items.length - at) < wanted && wanted-- > 0);
}
