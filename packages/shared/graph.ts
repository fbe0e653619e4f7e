import type { EntityType, StatedEdgeType } from './ontology.ts';

// The published graph. Times are ISO 8601 text in UTC, which sorts and compares in either sink.

export interface Entity {
  id: string;
  name: string;
  type: EntityType;
  /** For a bare API name: the language or owner that tells it from its namesakes. */
  scope?: string;
  aliases: string[];
  versions: string[];
  languages: string[];
  description?: string;
  descriptionSource?: string;
  posts: number;
  years?: number[];
  postsByYear?: number[];
  firstSeen?: string;
  lastSeen?: string;
}

export interface Alias {
  id: string;
  name: string;
  key: string;
  reason: string;
  entity: string;
}

export interface Post {
  key: string;
  id: number;
  type: 'question' | 'answer';
  url: string;
  title?: string;
  created?: string;
  score?: number;
  tags?: string[];
  author?: string;
  license?: string;
  mentions: string[];
}

export interface StatedEdge {
  from: string;
  type: StatedEdgeType;
  to: string;
  support: number;
  /** For brothers: the posts that compare the two, and do not just list them. */
  compared?: number;
  confidence: number;
  fromWiki: boolean;
  versions: string[];
  evidence: string[];
  sources: string[];
  firstSeen?: string;
  lastSeen?: string;
}

export interface SimilarEdge {
  from: string;
  type: 'SIMILAR_TO';
  to: string;
  score: number;
}

export interface GraphRows {
  entity: Entity;
  alias: Alias;
  post: Post;
  edge: StatedEdge;
  similar: SimilarEdge;
}

export type Published<T> = T & { addedAt: string };

/** A sentence that states an edge or a merge, with what its licence asks to be shown beside it. */
export interface Evidence {
  /** The two names as the sentence wrote them. */
  head: string;
  tail: string;
  sentence: string;
  score: number;
  url: string;
  author?: string;
  authorUrl?: string;
  license: string;
  created?: string;
}

export interface Neighbourhood {
  entities: Entity[];
  edges: Pick<StatedEdge, 'from' | 'type' | 'to' | 'support' | 'confidence'>[];
}

export interface EdgeFilter {
  types?: string[];
  relations?: string[];
  minSupport?: number;
}

/** What the explorer needs of the ledger. */
export interface GraphReader {
  search(text: string, limit: number): (Entity & { matched: string })[];
  entity(id: string): Entity | undefined;
  aliases(id: string): Alias[];
  /** The best-known entities, or the given ones with their strongest neighbours; and the edges among them all. */
  view(ids: string[], limit: number, filter: EdgeFilter): Neighbourhood;
  edgesOf(id: string, limit: number, filter: EdgeFilter): Neighbourhood;
  path(from: string, to: string, filter: EdgeFilter): Neighbourhood;
  evidence(edge: Pick<StatedEdge, 'from' | 'type' | 'to'>, limit?: number): Evidence[];
}

/** How the graph writes a time. */
export const isoTime = (time: number): string => new Date(time).toISOString();
