import { EDGE_OF, ENTITY_TYPES } from '#shared/ontology';
import { NODES, type NodeKind, TIES } from '../elements.ts';

// Labels and types are written out, since dynamic ones scan every node before Neo4j 2025.08.

export const CONSTRAINTS = Object.values(NODES).map(
  ({ label, key }) =>
    `CREATE CONSTRAINT skg_${label.toLowerCase()} IF NOT EXISTS FOR (n:${label}) REQUIRE n.${key} IS UNIQUE`,
);

/** For readers only: writing needs none of them. */
export const INDEXES = [
  'CREATE INDEX skg_alias_key IF NOT EXISTS FOR (n:Alias) ON (n.key)',
  'CREATE INDEX skg_entity_name IF NOT EXISTS FOR (n:Entity) ON (n.name)',
  ...Object.values(EDGE_OF).map(
    (type) => `CREATE INDEX skg_${type.toLowerCase()}_added IF NOT EXISTS FOR ()-[r:${type}]-() ON (r.addedAt)`,
  ),
  // Bloom searches a category by its own label.
  ...ENTITY_TYPES.map(
    (type) => `CREATE INDEX skg_${type.toLowerCase()}_name IF NOT EXISTS FOR (n:${type}) ON (n.name)`,
  ),
  // The default analyser would reduce C++ and C# to "c".
  "CREATE FULLTEXT INDEX skg_names IF NOT EXISTS FOR (n:Entity|Alias) ON EACH [n.name, n.key] OPTIONS {indexConfig: {`fulltext.analyzer`: 'whitespace'}}",
];

export const EDGE_TYPES = { edge: Object.values(EDGE_OF), similar: ['SIMILAR_TO'] };

export const READ_STATE =
  'MATCH (s:SkgState) RETURN s.ledger AS ledger, s.diff AS diff, s.format AS format, s.size AS size';
export const WRITE_STATE = 'MERGE (s:SkgState) SET s += $state';

const PATTERNS = [
  ...Object.values(NODES).map(({ label }) => `(:${label})`),
  ...[...EDGE_TYPES.edge, ...EDGE_TYPES.similar, ...Object.values(TIES)].map((type) => `()-[:${type}]->()`),
];
/** Answered from the count store, at no cost. */
export const SIZE = `RETURN [${PATTERNS.map((pattern) => `COUNT { ${pattern} }`).join(', ')}] AS size`;

const ours = (kind: NodeKind, key: string): string => `${NODES[kind].label} {${NODES[kind].key}: ${key}}`;

export const upsertEntities = (type: string): string =>
  `UNWIND $rows AS row MERGE (n:Entity {id: row.id}) SET n += row, n:${type} REMOVE n:${ENTITY_TYPES.filter((other) => other !== type).join(':')}`;

export const upsertTied = (kind: keyof typeof TIES): string => `
  UNWIND $rows AS row MERGE (n:${ours(kind, `row.properties.${NODES[kind].key}`)}) SET n += row.properties
  WITH n, row, [(n)-[r:${TIES[kind]} {skg: true}]->(e) | {r: r, id: coalesce(e.id, '')}] AS had
  FOREACH (stale IN [tie IN had WHERE NOT tie.id IN row.ties | tie.r] | DELETE stale)
  WITH n, [id IN row.ties WHERE none(tie IN had WHERE tie.id = id)] AS missing
  UNWIND missing AS id MATCH (e:Entity {id: id}) CREATE (n)-[:${TIES[kind]} {skg: true}]->(e)`;

export const upsertEdges = (type: string): string => `
  UNWIND $rows AS row MATCH (a:Entity {id: row.from}) MATCH (b:Entity {id: row.to})
  MERGE (a)-[r:${type} {skg: true}]->(b) SET r += row.properties`;

/** Clears our properties first: a relationship on which a user has set one of theirs is then theirs, and stays. */
export const deleteEdges = (type: string, fields: string[]): string => `
  UNWIND $rows AS row MATCH (:Entity {id: row.from})-[r:${type} {skg: true}]->(:Entity {id: row.to})
  REMOVE ${fields.map((field) => `r.${field}`).join(', ')} WITH r WHERE size(keys(r)) = 0 DELETE r`;

export const listNodes = (kind: NodeKind): string =>
  `MATCH (n:${NODES[kind].label}) WHERE n.${NODES[kind].key} > $after AND n.skg RETURN n.${NODES[kind].key} AS key ORDER BY key LIMIT 20000`;

export const listEdges = (type: string): string =>
  `MATCH (a:Entity)-[:${type} {skg: true}]->(b:Entity) RETURN a.id AS from, b.id AS to`;

export const untie = (kind: NodeKind): string =>
  `UNWIND $rows AS key MATCH (:${ours(kind, 'key')})-[r {skg: true}]-() WITH DISTINCT r DELETE r`;

/** A node that users have built on is not deleted: it loses our labels and counts, and becomes `Retired`. */
export function deleteNodes(kind: NodeKind): string {
  const { label, key, fields } = NODES[kind];
  const labels = kind === 'entity' ? [label, ...ENTITY_TYPES] : [label];
  const dropped = Object.keys(fields).filter((field) => ![key, 'name', 'url'].includes(field));
  return `
    UNWIND $rows AS key MATCH (n:${ours(kind, 'key')}) WHERE n.skg
    WITH n, EXISTS { (n)--() } OR any(k IN keys(n) WHERE NOT k IN ${JSON.stringify(Object.keys(fields))}) OR any(l IN labels(n) WHERE NOT l IN ${JSON.stringify(labels)}) AS used
    FOREACH (_ IN CASE WHEN used THEN [1] ELSE [] END | SET n:Retired REMOVE n:${labels.join(':')}, ${dropped.map((field) => `n.${field}`).join(', ')})
    FOREACH (_ IN CASE WHEN used THEN [] ELSE [1] END | DELETE n)`;
}

const identifier = (name: string): string => `\`${name.replace(/\\u0060/gi, '`').replaceAll('`', '``')}\``;

export const USERS_ADDITIONS = `
  UNWIND $rows AS row MATCH (old:Entity {id: row.from}) MATCH (heir:Entity {id: row.into})
  WITH row, old, heir, [(old)-[r]-() WHERE r.skg IS NULL | type(r)] AS types,
    [l IN labels(old) WHERE NOT l IN ${JSON.stringify(['Entity', ...ENTITY_TYPES])}] AS labels,
    [k IN keys(old) WHERE NOT k IN ${JSON.stringify(Object.keys(NODES.entity.fields))} AND coalesce(heir[k] = old[k], true)] AS keys
  WHERE size(types) + size(labels) + size(keys) > 0 RETURN row.from AS from, row.into AS into, types, labels, keys`;

const MERGING = 'MATCH (old:Entity {id: $from}) MATCH (heir:Entity {id: $into})';

export const moveRelationships = (type: string): string => `
  ${MERGING} MATCH (old)-[r:${identifier(type)}]-() WHERE r.skg IS NULL WITH DISTINCT old, heir, r
  WITH r, CASE startNode(r) WHEN old THEN heir ELSE startNode(r) END AS a, CASE endNode(r) WHEN old THEN heir ELSE endNode(r) END AS b
  CREATE (a)-[copy:${identifier(type)}]->(b) SET copy = properties(r) DELETE r`;

export const moveLabel = (label: string): string =>
  `${MERGING} SET heir:${identifier(label)} REMOVE old:${identifier(label)}`;

export const moveProperty = (key: string): string =>
  `${MERGING} SET heir.${identifier(key)} = old.${identifier(key)} REMOVE old.${identifier(key)}`;
