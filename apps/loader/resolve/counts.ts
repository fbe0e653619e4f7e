import type { EntityType, RelationType } from '#shared/ontology';

/** A name as written, with the type that the model gave it. Weights are summed scores, in thousandths. */
export interface Name {
  text: string;
  type: EntityType;
  scope: string;
  posts: number;
  weight: number;
}

export interface Pair<N extends Name = Name> {
  head: N;
  tail: N;
  type: RelationType;
  posts: number;
  weight: number;
}

export interface Wiki {
  tag: string;
  summary: string;
  url: string;
  /** The name that the summary opens with. */
  subject?: Pick<Name, 'text' | 'type'>;
}

/** All that resolution knows. The order of each list makes no difference. */
export interface Counts {
  names: Name[];
  pairs: Pair[];
  wikis: Wiki[];
  synonyms: [from: string, to: string][];
}

export const postsOf = (items: { posts: number }[]): number => items.reduce((sum, { posts }) => sum + posts, 0);
