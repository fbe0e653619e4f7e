import type { ModelDescription } from './description.ts';
import type { Span, Window } from './windows.ts';

const MAX_SPAN_PIECES = 32;

export type Extent = Pick<Span, 'first' | 'last'>;

/** SCL-SKG's span filter: lists a window's spans that could be names. */
export function candidateLister({ spanFilter, maxSpanWords }: ModelDescription): (window: Window) => Extent[] {
  const neverFirst = new Set(spanFilter.neverFirst);
  const neverLast = new Set(spanFilter.neverLast);
  return ({ words, starts }) => {
    const spans: Extent[] = [];
    const closes = words.map((word) => word.code || !neverLast.has(word.text));
    words.forEach((word, first) => {
      if (!word.code && neverFirst.has(word.text)) return;
      const end = Math.min(words.length, first + maxSpanWords);
      for (let last = first; last < end && starts[last + 1]! - starts[first]! <= MAX_SPAN_PIECES; last++) {
        if (closes[last]) spans.push({ first, last });
      }
    });
    return spans;
  };
}

/** How the network is told of a span: first piece, last piece, words. */
export function spanRow({ starts }: Window, { first, last }: Extent): number[] {
  const from = starts[first]!;
  return [from, Math.min(starts[last + 1]!, from + MAX_SPAN_PIECES) - 1, last - first + 1];
}

export function inTextOrder(a: Extent, b: Extent): number {
  return a.first - b.first || a.last - b.last;
}

export interface Pair {
  left: number;
  right: number;
  /** How the network is told of it: both spans, and the number of names between. */
  row: number[];
}

/** Every two of the spans, which must be in text order; if that is more than `most`, the nearest. */
export function listPairs(window: Window, spans: Extent[], most = Infinity): Pair[] {
  const reach = (spans.length * (spans.length - 1)) / 2 > most ? Math.floor(most / spans.length) : spans.length;
  return spans.flatMap((a, left) =>
    spans.slice(left + 1, left + 1 + reach).map((b, offset) => {
      const between = new Set(spans.filter((s) => s.first > a.last && s.last < b.first).map((s) => s.first));
      return { left, right: left + 1 + offset, row: [...spanRow(window, a), ...spanRow(window, b), between.size] };
    }),
  );
}

/** Whether `outer` is `inner` followed by a space and a version. */
export function addsVersion({ words }: Window, inner: Extent, outer: Extent): boolean {
  const added = words.slice(inner.last + 1, outer.last + 1);
  return inner.first === outer.first && added[0]?.glued === false && added.some((word) => /\d/.test(word.text));
}
