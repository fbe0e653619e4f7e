import { randomUUID } from 'node:crypto';
import { EDGE_OF, ENTITY_TYPES, type EntityType, TYPE_COLOURS } from '#shared/ontology';
import { COOKBOOK } from '../reading/cookbook.ts';
import { EDGE_FIELDS, type Fields, type FieldType, NODES, TIES } from '../sinks/elements.ts';
import { writeText } from './write.ts';

// Bloom publishes no schema for a Perspective. This follows real exports, of version 2.21 where they differ.

const DATA_TYPES: Record<FieldType, string> = {
  string: 'string',
  int: 'bigint',
  float: 'number',
  boolean: 'boolean',
  'string[]': 'array',
  'int[]': 'array',
};
/** Bloom names its icons by opaque ids. These are the ones that a public export gives to cards, devices and addresses. */
const [CARD, DEVICE, ADDRESS] = [
  '3D9A7535-B81F-4597-8F6C-001730295B10',
  '9B83DEC9-D1A1-4D1E-A74E-57FCCD5436BA',
  '784FAF1E-E507-4967-9DE4-4B25F1F5125C',
];
const ICONS: Record<EntityType, string> = {
  Language: CARD,
  Platform: DEVICE,
  API: ADDRESS,
  Tool: DEVICE,
  Library: CARD,
  Framework: CARD,
  Standard: ADDRESS,
  Process: CARD,
};
const GREY = '#848484';
const TEXT = { textSize: 1, textAlign: 'top', captionKeys: [] };

const shown = (fields: Fields): [string, string][] =>
  Object.entries(fields).flatMap(([name, type]) =>
    name === 'skg' ? [] : [[name, DATA_TYPES[type]] as [string, string]],
  );
const declared = (type: string, fields: Fields): object[] =>
  shown(fields).map(([propertyKey, dataType]) => ({ propertyKey, type, dataType }));

function sizeBy(property: string, most: number, id: number): object {
  const [from, to] = ['1', String(most)];
  return {
    id: `rule:${id}`,
    type: 'range',
    basedOn: `${property}_bigint`,
    size: 1,
    minSize: 1,
    maxSize: 4,
    minPoint: from,
    maxPoint: to,
    minSizeValue: from,
    maxSizeValue: to,
    applySize: true,
    applyColor: false,
    applyCaption: false,
    color: GREY,
    captionKeys: [],
    valuesMapper: [],
    existingValues: [],
  };
}

export function perspective(now = Date.now()): object {
  const stamps = { createdAt: now, lastEditedAt: now };
  // Bloom gives a node the first category that fits, so the shared label Entity has none.
  const kinds = [
    ...ENTITY_TYPES.map((name) => ({
      name,
      fields: NODES.entity.fields as Fields,
      caption: 'name',
      color: TYPE_COLOURS[name],
      icon: ICONS[name],
    })),
    { name: 'Alias', fields: NODES.alias.fields, caption: 'name', color: GREY, icon: 'no-icon' },
    { name: 'Post', fields: NODES.post.fields, caption: 'title', color: GREY, icon: 'no-icon' },
    { name: 'SkgState', fields: { ledger: 'string' } as Fields, caption: 'ledger', color: GREY, icon: 'no-icon' },
  ];
  const relationships: [string, Fields][] = [
    ...Object.values(EDGE_OF).map((type): [string, Fields] => [type, EDGE_FIELDS.edge]),
    ['SIMILAR_TO', EDGE_FIELDS.similar],
    [TIES.alias, {}],
    [TIES.post, {}],
  ];
  const suggestions = (parameter: string): string =>
    `MATCH (e:${parameter === 'language' ? 'Language' : 'Entity'}) WHERE e.posts >= 2 RETURN e.name ORDER BY e.posts DESC LIMIT 5000`;
  return {
    name: 'Software knowledge graph',
    id: randomUUID(),
    version: '2.21.0',
    type: 'STANDARD_PERSPECTIVE',
    ...stamps,
    parentPerspectiveId: null,
    isAuto: false,
    hideUncategorisedData: false,
    maxLimitToastMsgEnabled: false,
    hiddenCategories: kinds.flatMap((_, at) => (at < ENTITY_TYPES.length ? [] : [at + 1])),
    hiddenRelationshipTypes: Object.values(TIES),
    sceneActions: [],
    palette: { colors: [...Object.values(TYPE_COLOURS), GREY], currentIndex: ENTITY_TYPES.length },
    categories: kinds.map(({ name, fields, caption, color, icon }, at) => ({
      id: at + 1,
      name,
      labels: [name],
      properties: shown(fields).map(([property, dataType]) => ({ name: property, exclude: false, dataType })),
      ...stamps,
      color,
      size: 1,
      icon,
      ...TEXT,
      captions: [
        { key: name, type: 'label', isCaption: false, inTooltip: true, styles: [] },
        { key: caption, type: 'property', isCaption: true, inTooltip: true, styles: [], isGdsData: false },
      ],
      styleRules: 'posts' in fields ? [sizeBy('posts', 1000, now + at)] : [],
    })),
    labels: Object.fromEntries([
      ['Entity', declared('Entity', NODES.entity.fields)],
      ...kinds.map(({ name, fields }) => [name, declared(name, fields)]),
    ]),
    relationshipTypes: relationships.map(([type, fields], at) => ({
      id: type,
      name: type,
      properties: declared(type, fields),
      color: GREY,
      size: 1,
      ...TEXT,
      captions: [{ key: type, type: 'relationship', isCaption: true, inTooltip: true, styles: [] }],
      styleRules: 'support' in fields ? [sizeBy('support', 50, now + kinds.length + at)] : [],
    })),
    templates: Object.values(COOKBOOK).map(({ phrase, about, scene, parameters }, at) => ({
      id: `tmpl:${now + at}`,
      createdAt: now + at,
      name: about,
      text: phrase,
      cypher: scene,
      isUpdateQuery: null,
      isWriteTransactionChecked: null,
      hasCypherErrors: false,
      params: parameters.map((name) => ({
        name: `$${name}`,
        dataType: 'String',
        collapsed: false,
        suggestionLabel: null,
        suggestionProp: null,
        suggestionBoolean: false,
        cypher: suggestions(name),
      })),
    })),
    metadata: {
      pathSegments: [...Object.values(EDGE_OF), 'SIMILAR_TO'].flatMap((relationshipType) =>
        ENTITY_TYPES.flatMap((source) => ENTITY_TYPES.map((target) => ({ source, relationshipType, target }))),
      ),
      indexes: ['Entity', ...ENTITY_TYPES].map((label) => ({
        label,
        type: 'native',
        propertyKeys: [{ key: 'name', metadataProp: false }],
      })),
    },
  };
}

export function exportBloom(path: string): Promise<void> {
  return writeText(path, () => [`${JSON.stringify(perspective(), null, 1)}\n`]);
}
