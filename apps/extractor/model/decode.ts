import { addsVersion, inTextOrder } from './candidates.ts';
import type { Calibration, ModelDescription } from './description.ts';
import type { Link, Span, Window, WindowLabels } from './windows.ts';

export const LEAST_CHANCE = 0.01;

/** The best spans that fit together, in text order. Two never cross, and nest only as the training data did. */
export function chooseSpans(window: Window, found: Span[], nesting: ModelDescription['nesting']): Span[] {
  const chosen: Span[] = [];
  const mayHold = (outer: Span, inner: Span): boolean =>
    nesting === 'version'
      ? addsVersion(window, inner, outer)
      : nesting === 'any' && outer.first <= inner.first && outer.last >= inner.last && inTextOrder(outer, inner) !== 0;
  for (const span of found.toSorted((a, b) => b.score - a.score)) {
    const overlapping = chosen.filter((other) => other.first <= span.last && span.first <= other.last);
    if (overlapping.every((other) => mayHold(other, span) || mayHold(span, other))) chosen.push(span);
  }
  return chosen.sort(inTextOrder);
}

/** The relations that two spans might have, the likeliest first. `chance(type, forward)` is the network's output. */
export function possibleLinks(
  left: number,
  right: number,
  chance: (type: number, forward: boolean) => number,
  { relationTypes, undirected }: ModelDescription,
): Link[] {
  const links: Link[] = [];
  relationTypes.forEach((name, type) => {
    links.push({ head: left, tail: right, type, score: chance(type, true) });
    if (left !== right && !undirected.includes(name))
      links.push({ head: right, tail: left, type, score: chance(type, false) });
  });
  return links.filter(({ score }) => score >= LEAST_CHANCE).sort((a, b) => b.score - a.score);
}

/** Of the possible relations, those to report. A relation is only as sure as its two names. */
export function chooseLinks({ spans, links }: WindowLabels, { thresholds, multiRelation }: ModelDescription): Link[] {
  const samePair = (a: Link, b: Link | undefined): boolean =>
    (a.head === b?.head && a.tail === b.tail) || (a.head === b?.tail && a.tail === b.head);
  return links
    .filter((link, at) => multiRelation || !samePair(link, links[at - 1]))
    .map((link) => ({ ...link, score: link.score * spans[link.head]!.score * spans[link.tail]!.score }))
    .filter(({ score }) => score >= thresholds.relation);
}

/** Names that must be of one type pool their chances: repeats of a spelling, a product and its version, two synonyms. */
export function agreeOnTypes(window: Window, { spans, links }: WindowLabels, description: ModelDescription): void {
  if (spans.length < 2) return;
  const groups = spans.map((span) => [span]);
  const join = (a: number, b: number): void => {
    const joined = [...new Set([...groups[a]!, ...groups[b]!])];
    for (const span of joined) groups[spans.indexOf(span)] = joined;
  };
  const spellings = spans.map(({ first, last }) =>
    window.words
      .slice(first, last + 1)
      .map(({ text }) => text)
      .join(' '),
  );
  spans.forEach((span, at) => {
    join(at, spellings.indexOf(spellings[at]!));
    if (description.nesting === 'version' && spans[at + 1]?.first === span.first) join(at, at + 1);
  });
  for (const { head, tail, type } of links)
    if (description.alike.includes(description.relationTypes[type]!)) join(head, tail);
  for (const group of new Set(groups)) {
    const pooled = description.entityTypes.map((_, type) => group.reduce((sum, { byType }) => sum + byType![type]!, 0));
    for (const span of group) span.type = pooled.indexOf(Math.max(...pooled));
  }
}

export function logit(chance: number): number {
  const bounded = Math.min(1 - 1e-6, Math.max(1e-6, chance));
  return Math.log(bounded / (1 - bounded));
}

export const rounded = (chance: number): number => Math.round(10_000 * chance) / 10_000;

export function calibrated(score: number, [slope, shift]: Calibration): number {
  return rounded(1 / (1 + Math.exp(-(slope * logit(score) + shift))));
}
