import { addsVersion, inTextOrder } from './candidates.ts';
import type { Calibration, ModelDescription } from './description.ts';
import type { Link, Span, Window } from './windows.ts';

/** The best spans that fit together, in text order. Two never cross, and nest only as the training data did. */
export function chooseSpans(window: Window, found: Span[], nesting: ModelDescription['nesting']): Span[] {
  const chosen: Span[] = [];
  const mayHold = (outer: Span, inner: Span): boolean =>
    nesting === 'version'
      ? addsVersion(window, inner, outer)
      : nesting === 'any' && outer.first <= inner.first && outer.last >= inner.last && inTextOrder(outer, inner) !== 0;
  for (const span of found.toSorted((a, b) => b.score - a.score)) {
    const overlapping = chosen.filter((other) => other.first <= span.last && span.first <= other.last);
    if (!overlapping.every((other) => mayHold(other, span) || mayHold(span, other))) continue;
    // A version is of the same type as its product.
    chosen.push(nesting === 'version' && overlapping[0] ? { ...span, type: overlapping[0].type } : span);
  }
  return chosen.sort(inTextOrder);
}

/**
 * The relations between two spans. `chance(type, forward)` is the network's output; a relation
 * is only as sure as its two names.
 */
export function chooseLinks(
  spans: Span[],
  left: number,
  right: number,
  chance: (type: number, forward: boolean) => number,
  { relationTypes, undirected, thresholds, multiRelation }: ModelDescription,
): Link[] {
  const links: Link[] = [];
  const names = spans[left]!.score * spans[right]!.score;
  relationTypes.forEach((name, type) => {
    links.push({ head: left, tail: right, type, score: names * chance(type, true) });
    if (left !== right && !undirected.includes(name))
      links.push({ head: right, tail: left, type, score: names * chance(type, false) });
  });
  const likely = links.filter(({ score }) => score >= thresholds.relation).sort((a, b) => b.score - a.score);
  return multiRelation ? likely : likely.slice(0, 1);
}

export function logit(chance: number): number {
  const bounded = Math.min(1 - 1e-6, Math.max(1e-6, chance));
  return Math.log(bounded / (1 - bounded));
}

export function calibrated(score: number, [slope, shift]: Calibration): number {
  return Math.round(10_000 / (1 + Math.exp(-(slope * logit(score) + shift)))) / 10_000;
}
