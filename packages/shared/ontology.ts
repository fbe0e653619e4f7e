export const ENTITY_TYPES = [
  'Language',
  'Platform',
  'API',
  'Tool',
  'Library',
  'Framework',
  'Standard',
  'Process',
] as const;
export type EntityType = (typeof ENTITY_TYPES)[number];

export const RELATION_TYPES = ['use', 'inclusion', 'brother', 'semantic', 'consensus'] as const;
export type RelationType = (typeof RELATION_TYPES)[number];

export const UNDIRECTED: ReadonlySet<string> = new Set<RelationType>(['brother', 'semantic', 'consensus']);

/** Consensus has no edge: its two names become one entity. */
export const EDGE_OF = { use: 'USES', inclusion: 'INCLUDES', brother: 'BROTHER_OF', semantic: 'RELATED_TO' } as const;
export type StatedEdgeType = (typeof EDGE_OF)[keyof typeof EDGE_OF];

export const TYPE_COLOURS: Record<EntityType, string> = {
  Language: '#e4572e',
  Platform: '#3b82c4',
  API: '#8d99a6',
  Tool: '#e0a21b',
  Library: '#2fa37a',
  Framework: '#9563d1',
  Standard: '#1fb0c4',
  Process: '#dc5f9d',
};
