// Ordering that gives the same result on every machine.

/** By UTF-16 code unit, which no locale changes. */
export const byText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** Totals by key, the largest first. */
export function ranked<T, K extends string>(
  items: T[],
  keyOf: (item: T) => K,
  weightOf: (item: T) => number,
): [K, number][] {
  if (items.length === 1) return [[keyOf(items[0]!), weightOf(items[0]!)]];
  const totals = new Map<K, number>();
  for (const item of items) totals.set(keyOf(item), (totals.get(keyOf(item)) ?? 0) + weightOf(item));
  return [...totals].sort((a, b) => b[1] - a[1] || byText(a[0], b[0]));
}
