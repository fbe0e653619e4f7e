import { InputError } from '#shared/errors';
import type { GraphRows, Published } from '#shared/graph';
import { log } from '#shared/log';
import { absentKeys, edgeKey, readRows, removedKeys, survivorOf } from '../../graph/rows.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import {
  EDGE_FIELDS,
  EDGE_KINDS,
  type EdgeKind,
  type Fields,
  GRAPH_FORMAT,
  NODE_KINDS,
  NODES,
  type NodeKind,
  propertiesOf,
  type SinkState,
  stateOf,
  tiesOf,
} from '../elements.ts';
import { type Neo4j, withIntegers } from './connection.ts';
import * as cypher from './statements.ts';

const DELETE_BATCH = 1000;

/** The driver sends every number as a float, so integers go as BigInt. Null clears a property. */
function boltProperties(fields: Fields, row: Published<object>): Record<string, unknown> {
  const properties = propertiesOf(fields, row);
  for (const name in fields) {
    const value = properties[name];
    if (value === undefined) properties[name] = null;
    else if (fields[name] === 'int') properties[name] = BigInt(value as number);
    else if (fields[name] === 'int[]') properties[name] = (value as number[]).map(BigInt);
  }
  return properties;
}

async function inBatches(neo4j: Neo4j, statement: string, rows: unknown[]): Promise<void> {
  for (let at = 0; at < rows.length; at += DELETE_BATCH)
    await neo4j.runRows(statement, rows.slice(at, at + DELETE_BATCH));
}

export async function readState(neo4j: Neo4j): Promise<(SinkState & { size: number[] }) | undefined> {
  const [state] = await neo4j.run<SinkState & { size: number[] }>(cypher.READ_STATE);
  if (state && state.format > GRAPH_FORMAT) {
    throw new InputError(
      `the graph in Neo4j at ${neo4j.address} has format ${state.format}, and this skg writes up to format ${GRAPH_FORMAT}: upgrade skg`,
    );
  }
  return state;
}

const writeState = (neo4j: Neo4j, state: SinkState & { size: number[] }): Promise<unknown> =>
  neo4j.run(cypher.WRITE_STATE, { state: withIntegers(state) });

const sizeOf = async (neo4j: Neo4j): Promise<number[]> => (await neo4j.run<{ size: number[] }>(cypher.SIZE))[0]!.size;

export async function createSchema(neo4j: Neo4j, statements: string[]): Promise<void> {
  for (const statement of statements) await neo4j.run(statement);
  await neo4j.run('CALL db.awaitIndexes(300)');
}

/** Reads and converts the next page while Neo4j writes the last. */
async function writePages<T>(
  neo4j: Neo4j,
  pages: Iterable<T[]>,
  statementsOf: (page: T[]) => [string, unknown[]][],
): Promise<void> {
  let writing: Promise<void> = Promise.resolve();
  for (const page of pages) {
    const statements = statementsOf(page);
    await writing;
    writing = (async () => {
      for (const [statement, rows] of statements) await neo4j.runRows(statement, rows);
    })();
    await Promise.race([writing, new Promise((resolve) => setTimeout(resolve, 5))]);
  }
  await writing;
}

export function writeNodes(
  neo4j: Neo4j,
  kind: NodeKind,
  pages: Iterable<Published<GraphRows[NodeKind]>[]>,
): Promise<void> {
  const { fields } = NODES[kind];
  return writePages(neo4j, pages, (page) =>
    kind === 'entity'
      ? [...Map.groupBy(page, (row) => (row as GraphRows['entity']).type)].map(([type, rows]) => [
          cypher.upsertEntities(type),
          rows.map((row) => boltProperties(fields, row)),
        ])
      : [
          [
            cypher.upsertTied(kind),
            page.map((row) => ({ properties: boltProperties(fields, row), ties: tiesOf(row) })),
          ],
        ],
  );
}

export function writeEdges(
  neo4j: Neo4j,
  kind: EdgeKind,
  pages: Iterable<Published<GraphRows[EdgeKind]>[]>,
): Promise<void> {
  return writePages(neo4j, pages, (page) =>
    [...Map.groupBy(page, ({ type }) => type)].map(([type, rows]) => [
      cypher.upsertEdges(type),
      rows.map((row) => ({ from: row.from, to: row.to, properties: boltProperties(EDGE_FIELDS[kind], row) })),
    ]),
  );
}

/** The keys of what we once wrote to Neo4j and the graph no longer has. */
async function strays(neo4j: Neo4j, ledger: Ledger, kind: NodeKind | EdgeKind): Promise<string[]> {
  const found: string[][] = [];
  if (kind === 'edge' || kind === 'similar') {
    for (const type of cypher.EDGE_TYPES[kind]) {
      const edges = await neo4j.run<{ from: string; to: string }>(cypher.listEdges(type));
      found.push(
        absentKeys(
          ledger,
          kind,
          edges.map(({ from, to }) => edgeKey(from, type, to)),
        ),
      );
    }
    return found.flat();
  }
  for (let after: string | undefined = ''; after !== undefined; ) {
    const keys: string[] = (await neo4j.run<{ key: string }>(cypher.listNodes(kind), { after })).map(({ key }) => key);
    found.push(absentKeys(ledger, kind, keys));
    after = keys.at(-1);
  }
  return found.flat();
}

/** Moves what users added to an entity onto the one that it merged into. A property that the survivor has otherwise stays behind. */
async function carryOver(neo4j: Neo4j, ledger: Ledger, removed: string[]): Promise<void> {
  const rows = removed.map((from) => ({ from, into: survivorOf(ledger, from) })).filter(({ into }) => into);
  type Additions = Record<'from' | 'into', string> & Record<'types' | 'labels' | 'keys', string[]>;
  for (const row of rows.length > 0 ? await neo4j.run<Additions>(cypher.USERS_ADDITIONS, { rows }) : []) {
    await neo4j.transaction(async (run) => {
      // Asked again, since an earlier merge into the same survivor may have taken a property's place.
      for (const { types, labels, keys } of await run<Additions>(cypher.USERS_ADDITIONS, { rows: [row] })) {
        for (const statement of [
          ...[...new Set(types)].map(cypher.moveRelationships),
          ...labels.map(cypher.moveLabel),
          ...keys.map(cypher.moveProperty),
        ])
          await run(statement, row);
      }
    });
  }
}

/**
 * Brings Neo4j up to the ledger's last diff. Every write is absolute and the state is written last,
 * so after a crash the same writes are simply made again. A Neo4j that holds another ledger's graph,
 * or less than we left there, is reconciled row by row.
 */
export async function syncNeo4j(neo4j: Neo4j, ledger: Ledger, rebuild = false): Promise<void> {
  const wanted = stateOf(ledger);
  const state = await readState(neo4j);
  const size = await sizeOf(neo4j);
  // A ledger restored from a backup may reach the same number by other diffs, so the ledger also keeps what it last sent.
  const sent = ledger.meta<Record<string, number[]>>('sent') ?? {};
  const place = `${neo4j.address} ${neo4j.database ?? ''}`;
  const follows =
    !rebuild &&
    state?.ledger === wanted.ledger &&
    state.format === wanted.format &&
    sent[place]?.includes(state.diff) &&
    state.size.every((count, at) => size[at]! >= count);
  if (follows && state.diff === wanted.diff) return;
  if (!follows) {
    if (!rebuild && (state || sent[place]))
      log('warn', `Neo4j at ${neo4j.address} does not hold what this ledger left there: restoring it`);
    await createSchema(neo4j, cypher.CONSTRAINTS);
    await writeState(neo4j, { ...wanted, ledger: '', size: [] });
  }
  const after = follows ? state.diff : 0;
  const gone = (kind: NodeKind | EdgeKind): Promise<string[]> | string[] =>
    follows ? removedKeys(ledger, kind, after) : strays(neo4j, ledger, kind);
  ledger.transaction(() => ledger.setMeta('sent', { ...sent, [place]: [after, wanted.diff] }));

  for (const kind of EDGE_KINDS) {
    const edges = (await gone(kind)).map((key) => key.split(' ') as [string, string, string]);
    for (const [type, keys] of Map.groupBy(edges, (key) => key[1])) {
      await inBatches(
        neo4j,
        cypher.deleteEdges(type, Object.keys(EDGE_FIELDS[kind])),
        keys.map(([from, , to]) => ({ from, to })),
      );
    }
  }
  const removed = new Map<NodeKind, string[]>();
  for (const kind of NODE_KINDS) removed.set(kind, await gone(kind));
  for (const kind of NODE_KINDS) await writeNodes(neo4j, kind, readRows(ledger, kind, after));
  for (const kind of EDGE_KINDS) await writeEdges(neo4j, kind, readRows(ledger, kind, after));
  await carryOver(neo4j, ledger, removed.get('entity')!);
  for (const [kind, keys] of [...removed].reverse()) {
    await inBatches(neo4j, cypher.untie(kind), keys);
    await inBatches(neo4j, cypher.deleteNodes(kind), keys);
  }
  // Last, since filling an index at once is faster than keeping it up through a whole load.
  if (!follows) await createSchema(neo4j, cypher.INDEXES);
  await writeState(neo4j, { ...wanted, size: await sizeOf(neo4j) });
}
