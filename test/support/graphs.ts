import { postOf, synonymOf, wikiOf } from '@/apps/crawler/documents.js';
import { readRows } from '@/apps/loader/graph/rows.js';
import { Ledger } from '@/apps/loader/ledger/ledger.js';
import { Loader } from '@/apps/loader/loader.js';
import { runQuery } from '@/apps/loader/reading/query.js';
import { Neo4j } from '@/apps/loader/sinks/neo4j/connection.js';
import { askOf } from '@/packages/shared/loader-api.js';
import { bolt, folder } from './run.ts';

const SITE = { site: 'example.com' };

/**
 * The extractor's message for a sentence written as `Flask:Framework use Werkzeug:Library`, or as
 * one name. Loader tests state their facts, so that they hold whatever the model thinks.
 */
function finding(fact) {
  const [, head, relation, tail, score = '0.95'] =
    /^(.+?:[A-Z]\w+)(?: (use|inclusion|brother|semantic|consensus) (.+?:[A-Z]\w+))?(?: (0\.\d+))?$/.exec(fact);
  const names = [head, tail].filter(Boolean).map((name) => name.split(/:(?=\w+$)/));
  const text = names.map(([name]) => name).join(` ${relation} `);
  const entities = names.map(([name, type], at) =>
    at === 0 ? [0, name.length, type, 0.99] : [text.length - name.length, text.length, type, 0.99],
  );
  return { text, entities, relations: relation ? [[0, 1, relation, Number(score)]] : [] };
}

let nextId = 1_000_000;

export function post(facts, fields = {}) {
  const document = postOf(SITE, { id: nextId++, kind: 'question', body: facts.join('\n'), ...fields });
  return document.deleted === undefined ? { ...document, findings: facts.map(finding) } : document;
}

export const posts = (count, facts, fields) => Array.from({ length: count }, () => post(facts, fields));
export const tombstone = (id, updated) => post([], { id, updated, deleted: true });
export const synonym = (from, to) => ({ ...synonymOf(SITE, { from, to }), findings: [] });

export function wiki(tag, subject, rest) {
  const [name, type] = subject.split(':');
  const text = `${name} ${rest}`;
  return {
    ...wikiOf(SITE, { tag, text }),
    summary: text,
    findings: [{ text, entities: [[0, name.length, type, 0.99]], relations: [] }],
  };
}

export function batchOf(run, sequence, documents, more = {}) {
  return {
    ledger: '',
    source: 'test',
    run,
    sequence,
    cursor: null,
    filtered: 0,
    failures: [],
    model: 'm',
    sentences: 0,
    notProse: 0,
    documents,
    ...more,
  };
}

/** Loads some runs, each a list of batches, and returns the last report. */
export async function loadRuns(options, ...runs) {
  const loader = await Loader.open(options);
  try {
    let report;
    for (const batches of runs) {
      const run = crypto.randomUUID();
      await askOf(loader)('begin', { run });
      for (const [sequence, documents] of batches.entries()) loader.load(batchOf(run, sequence, documents));
      report = await loader.finish({ run, ignored: 0 });
      if (report.sinkError) throw new Error(report.sinkError);
    }
    return report;
  } finally {
    await loader.close();
  }
}

export const load = (options, ...documents) => loadRuns(options, [documents.flat()]);

export function published(data) {
  const ledger = Ledger.read(data);
  const [entities, aliases, edges] = ['entity', 'alias', 'edge'].map((kind) => [...readRows(ledger, kind)].flat());
  ledger.close();
  const named = (name) => entities.filter((entity) => entity.aliases.includes(name));
  const nameOf = (id) => entities.find((entity) => entity.id === id).name;
  return {
    entities,
    aliases,
    edges,
    named,
    same: (a, b) => named(a).some((entity) => entity.aliases.includes(b)),
    facts: edges.map(({ from, type, to }) => `${nameOf(from)} ${type} ${nameOf(to)}`).sort(),
  };
}

export async function graphOf(...documents) {
  const data = folder();
  await load({ data }, ...documents);
  return published(data);
}

export async function cypher(text, parameters) {
  const neo4j = await Neo4j.connect({ neo4j: bolt });
  return neo4j.run(text, parameters).finally(() => neo4j.close());
}

export const emptyNeo4j = () => cypher('MATCH (n) DETACH DELETE n');

const sorted = (object) => Object.fromEntries(Object.entries(object).sort(([a], [b]) => (a < b ? -1 : 1)));

/** Every node and relationship of a sink, with ids and load times left out. */
export async function contents(sink) {
  const { rows } = await runQuery(
    'MATCH (n) WHERE NOT n:SkgState OPTIONAL MATCH (n)-[r]->(m) RETURN n, r, m.name AS name, m.type AS type, m.scope AS scope',
    sink,
  );
  return rows
    .map(({ n: { id, addedAt, _labels, ...node }, r, ...to }) =>
      JSON.stringify([
        _labels.sort(),
        sorted(node),
        typeof id === 'number' && id,
        r && sorted({ ...r, addedAt: typeof r.addedAt }),
        to,
        typeof addedAt,
      ]),
    )
    .sort();
}
