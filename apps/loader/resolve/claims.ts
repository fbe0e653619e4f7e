import { byText } from '#shared/ordering';
import { type Clusters, type Link, STRONG } from './clusters.ts';
import { sameWording } from './likeness.ts';
import type { Claim } from './synonymy.ts';
import type { Term } from './terms.ts';

/** A short form joins a meaning only if that has this share of all that is said of it. */
const MAIN_MEANING = 0.65;

export const strongestFirst = (x: Link, y: Link): number =>
  y.strength - x.strength || x.a.rank - y.a.rank || x.b.rank - y.b.rank || byText(x.reason(''), y.reason(''));

/** Each short form joins its one main meaning, or none, so that it never bridges two. */
function mergeShortForms(claims: Claim[], clusters: Clusters): void {
  for (const [short, said] of Map.groupBy(claims, (claim) => claim.short!)) {
    const meanings: { claims: Claim[]; strength: number }[] = [];
    const longOf = ({ a, b }: Claim): Term => (a === short ? b : a);
    for (const claim of said) {
      const same = (other: Claim): boolean =>
        clusters.together(longOf(other), longOf(claim)) || sameWording(longOf(other).text, longOf(claim).text);
      const meaning =
        meanings.find(({ claims }) => claims.some(same)) ?? meanings[meanings.push({ claims: [], strength: 0 }) - 1]!;
      meaning.claims.push(claim);
      meaning.strength += claim.strength;
    }
    const total = meanings.reduce((sum, { strength }) => sum + strength, 0);
    const main = meanings.find(({ strength }) => strength >= MAIN_MEANING * total);
    for (const claim of main?.claims ?? []) clusters.merge(claim);
  }
}

/** Merges what is claimed to be one, the strongest first. A short form gets its meaning before other names may join it. */
export function mergeClaims(claims: Claim[], clusters: Clusters): void {
  const abbreviations = claims.filter(({ short }) => short).sort(strongestFirst);
  const shortForms = new Set(abbreviations.map(({ short }) => short));
  const direct = claims.filter(({ short }) => !short).sort(strongestFirst);
  const late = (claim: Claim): boolean => shortForms.has(claim.a) || shortForms.has(claim.b);
  for (const claim of direct) if (!late(claim)) clusters.merge(claim);
  mergeShortForms(abbreviations, clusters);
  const alone = (term: Term): boolean => !shortForms.has(term) && clusters.of(term).length === 1;
  for (const claim of direct)
    if (late(claim) && (claim.strength >= STRONG || alone(claim.a) || alone(claim.b))) clusters.merge(claim);
}
