import { byText } from '#shared/ordering';
import { postsOf, type Wiki } from './counts.ts';
import { spellingKey } from './spelling.ts';
import { defines, isTagOf, USUAL_SENSE } from './synonymy.ts';
import type { Term, Terms } from './terms.ts';

/** How surely a wiki is about a term: of another tag that defines it; of its own tag; of its own tag, and opening with its name. */
export const FIT = { defines: 1, ownTag: 2, ownTagAndName: 3 };

export type Descriptions = Map<Term, Wiki & { fit: number }>;

/** The tag wiki that best describes each term. */
export function describe(terms: Terms, wikis: Wiki[]): Descriptions {
  const described: Descriptions = new Map();
  const offer = (term: Term | undefined, wiki: Wiki, fit: number): void => {
    // A bare API name has many owners, and a tag does not say which is meant.
    if (!term || (term.type === 'API' && (fit === FIT.ownTag || terms.spelled(term.text).length > 1))) return;
    const held = described.get(term);
    if (!held || fit > held.fit || (fit === held.fit && byText(wiki.url, held.url) < 0))
      described.set(term, { ...wiki, fit });
  };
  for (const wiki of wikis) {
    const { tag, subject } = wiki;
    const named =
      subject &&
      terms
        .spelled(subject.text)
        .find(({ names }) => names.some(({ text, type }) => text === subject.text && type === subject.type));
    if (named?.key === spellingKey(tag)) offer(named, wiki, FIT.ownTagAndName);
    else {
      offer(terms.find(tag), wiki, FIT.ownTag);
      // The wiki that defines "MAC" is not about what most people write as "Mac".
      const usual =
        named && postsOf(named.names.filter(({ text }) => text === subject.text)) >= USUAL_SENSE * named.posts;
      if (usual && defines(wiki) && isTagOf(tag, named.text)) offer(named, wiki, FIT.defines);
    }
  }
  return described;
}
