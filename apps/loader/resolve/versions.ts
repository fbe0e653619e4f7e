import type { Link } from './clusters.ts';
import { splitVersion, type Versioned } from './spelling.ts';
import type { Term, Terms } from './terms.ts';

/** A term's version, read from a spelling with a space if it has one. */
export function versionOf(term: Term): Versioned | undefined {
  const found = term.names.flatMap(({ text }) => splitVersion(text) ?? []);
  return found.find(({ spaced }) => spaced) ?? found[0];
}

/**
 * Links `Python 3.8` and `HTML5` to their products. A number is part of the name where the rest is
 * not used alone about as much (`UTF-8`, `SHA-256`), is too short to tell (`S3`, `EC2`), or is a
 * standard's catalogue number (`ISO 8601`). In code it is never a version (`atan2`).
 */
export function versionLinks(terms: Terms): Link[] {
  const numbered = terms.all.flatMap((term) => {
    const version = versionOf(term);
    const base = version && (term.type !== 'API' || version.spaced) ? terms.find(version.base, term.type) : undefined;
    return version && base && base !== term && (base.type === 'API') === (term.type === 'API')
      ? [{ ...version, term, base }]
      : [];
  });
  return [...Map.groupBy(numbered, ({ base }) => base)].flatMap(([base, family]) => {
    const seenSpaced = family.filter(({ spaced }) => spaced).length >= 2;
    const standsAlone = 2 * base.posts >= family[0]!.term.posts;
    return family
      .filter(({ term, version, spaced }) => {
        if (term.type === 'Standard' && /^\d{3}/.test(version)) return false;
        if (version.includes('.')) return spaced || base.key.length > 1;
        if (spaced) return standsAlone || term.type !== 'Standard';
        return (
          standsAlone &&
          base.type !== 'API' &&
          (base.key.length > 2 || (seenSpaced && (base.key + version).length > 2) || /\W/.test(base.key))
        );
      })
      .map(
        ({ term }): Link => ({ a: term, b: base, strength: 1, firm: true, reason: (other) => `a version of ${other}` }),
      );
  });
}
