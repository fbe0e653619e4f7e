import type { GraphRows, Published } from '#shared/graph';
import type { Ledger } from '../ledger/ledger.ts';

// How published rows become nodes and relationships: the same for every sink and export.

/** Of the graph's labels and properties. Raise it when a sink that holds an older graph must be rewritten. */
export const GRAPH_FORMAT = 1;

export type FieldType = 'string' | 'int' | 'float' | 'boolean' | 'string[]' | 'int[]';
export type Fields = Record<string, FieldType>;

/** `skg` is true on everything that we write, which tells it from what users add. */
const OURS = { skg: 'boolean' } as const;
const SEEN = { firstSeen: 'string', lastSeen: 'string', addedAt: 'string' } as const;

export const NODES = {
  entity: {
    label: 'Entity',
    key: 'id',
    fields: {
      id: 'string',
      name: 'string',
      type: 'string',
      scope: 'string',
      aliases: 'string[]',
      versions: 'string[]',
      languages: 'string[]',
      description: 'string',
      descriptionSource: 'string',
      posts: 'int',
      years: 'int[]',
      postsByYear: 'int[]',
      ...SEEN,
      ...OURS,
    },
  },
  alias: {
    label: 'Alias',
    key: 'id',
    fields: { id: 'string', name: 'string', key: 'string', reason: 'string', ...OURS },
  },
  post: {
    label: 'Post',
    key: 'key',
    fields: {
      key: 'string',
      id: 'int',
      type: 'string',
      url: 'string',
      title: 'string',
      created: 'string',
      score: 'int',
      tags: 'string[]',
      author: 'string',
      license: 'string',
      ...OURS,
    },
  },
} as const satisfies Record<string, { label: string; key: string; fields: Fields }>;
export type NodeKind = keyof typeof NODES;
export const NODE_KINDS = Object.keys(NODES) as NodeKind[];

export const EDGE_FIELDS = {
  edge: {
    support: 'int',
    compared: 'int',
    confidence: 'float',
    fromWiki: 'boolean',
    versions: 'string[]',
    evidence: 'string[]',
    sources: 'string[]',
    ...SEEN,
    ...OURS,
  },
  similar: { score: 'float', ...OURS },
} as const satisfies Record<string, Fields>;
export type EdgeKind = keyof typeof EDGE_FIELDS;
export const EDGE_KINDS = Object.keys(EDGE_FIELDS) as EdgeKind[];

/** The relationship that a node has to entities, and the ids of those. */
export const TIES = { alias: 'ALIAS_OF', post: 'MENTIONS' } as const;
export const tiesOf = (row: GraphRows[NodeKind]): string[] =>
  'mentions' in row ? row.mentions : 'entity' in row ? [row.entity] : [];

export const keyOfNode = (kind: NodeKind, row: GraphRows[NodeKind]): string =>
  (row as unknown as Record<string, string>)[NODES[kind].key]!;

export function labelsOf(kind: NodeKind, row: GraphRows[NodeKind]): string[] {
  return kind === 'entity' ? ['Entity', (row as GraphRows['entity']).type] : [NODES[kind].label];
}

/** The row's properties, without those that it lacks. */
export function propertiesOf(fields: Fields, row: Published<object>): Record<string, unknown> {
  const properties: Record<string, unknown> = {};
  for (const name in fields) {
    const value = name === 'skg' ? true : (row as Record<string, unknown>)[name];
    if (value !== undefined) properties[name] = value;
  }
  return properties;
}

/** The one `SkgState` node: which ledger a sink holds, as of which diff. */
export interface SinkState {
  ledger: string;
  diff: number;
  format: number;
  /** The `addedAt` of what the last publish that added an edge added. */
  published: string;
  /** All dated posts, to set an entity's against. */
  years: number[];
  postsByYear: number[];
}

export const stateOf = (ledger: Ledger): SinkState => ({
  ledger: ledger.id,
  diff: ledger.diff,
  format: GRAPH_FORMAT,
  published: '',
  years: [],
  postsByYear: [],
  ...ledger.meta<object>('timeline'),
});
