import { existsSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf, ServiceError } from '#shared/errors';
import { log } from '#shared/log';
import { readRows } from '../../graph/rows.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import {
  EDGE_FIELDS,
  EDGE_KINDS,
  keyOfNode,
  labelsOf,
  NODE_KINDS,
  NODES,
  propertiesOf,
  stateOf,
  TIES,
  tiesOf,
} from '../elements.ts';

const MOST_ENTITIES = 200_000;
const MOST_POSTS = 1_000_000;
/** A query in another process may be about to open a snapshot that has just gone stale. */
const GRACE_MS = 60_000;
const INDEXES = ['(n:Entity) ON (n.id)', '(n:Entity) ON (n.name)', '(n:Alias) ON (n.key)'];

async function build(ledger: Ledger, file: string): Promise<void> {
  const { GrafeoDB } = (await import('@grafeo-db/js')).default;
  const graph = GrafeoDB.create();
  const entities = new Map<string, number>();
  try {
    for (const kind of NODE_KINDS) {
      for (const page of readRows(ledger, kind)) {
        for (const [labels, rows] of Map.groupBy(page, (row) => labelsOf(kind, row).join())) {
          const ids = await graph.batchCreateNodesWithProps(
            labels.split(','),
            rows.map((row) => propertiesOf(NODES[kind].fields, row)),
          );
          if (kind === 'entity') for (const [at, row] of rows.entries()) entities.set(keyOfNode(kind, row), ids[at]!);
          else
            await graph.batchCreateEdges(
              rows.flatMap((row, at) =>
                tiesOf(row).map((id) => ({
                  src: ids[at]!,
                  dst: entities.get(id)!,
                  type: TIES[kind],
                  properties: { skg: true },
                })),
              ),
            );
        }
      }
    }
    for (const kind of EDGE_KINDS) {
      for (const page of readRows(ledger, kind)) {
        await graph.batchCreateEdges(
          page.map((row) => ({
            src: entities.get(row.from)!,
            dst: entities.get(row.to)!,
            type: row.type,
            properties: propertiesOf(EDGE_FIELDS[kind], row),
          })),
        );
      }
    }
    graph.createNode(['SkgState'], stateOf(ledger));
    for (const [at, index] of INDEXES.entries()) await graph.executeCypher(`CREATE INDEX index${at} FOR ${index}`);
    graph.save(file);
  } finally {
    graph.close();
  }
}

/** The file of the embedded graph as of the ledger's last diff. It is only a copy, and is built when it is missing. */
export function currentSnapshot(ledger: Ledger): Promise<string> {
  return ledger.consistently(async () => {
    const { format, ledger: id, diff } = stateOf(ledger);
    // The time tells apart two diffs of one number, as after a restore from a backup.
    const file = join(
      ledger.folder,
      `graph-${format}-${id.slice(0, 8)}-${diff}-${ledger.meta<number>('published') ?? 0}.grafeo`,
    );
    if (existsSync(file)) return file;
    const count = (kind: string): number =>
      ledger.value<number>('SELECT count(*) FROM graph WHERE kind = ? AND body IS NOT NULL', kind)!;
    const [entities, posts] = [count('entity'), count('post')];
    if (entities > MOST_ENTITIES || posts > MOST_POSTS) {
      throw new InputError(
        `the graph has ${entities} entities and ${posts} posts, and the embedded graph holds ${MOST_ENTITIES} and ${MOST_POSTS}: run \`skg load --neo4j URL\`, then query Neo4j`,
      );
    }
    if (entities + posts > 20_000)
      log('info', 'Building the embedded graph. Later queries use it until the graph changes.');
    const part = file.replace(/\.grafeo$/, `.${process.pid}.part.grafeo`);
    try {
      await build(ledger, part);
      renameSync(part, file);
    } catch (error) {
      rmSync(part, { force: true });
      throw new ServiceError(`cannot build the embedded graph in ${ledger.folder}: ${messageOf(error)}`);
    }
    for (const other of readdirSync(ledger.folder)
      .filter((name) => /^graph-.*\.grafeo/.test(name))
      .map((name) => join(ledger.folder, name))) {
      if (other !== file && Date.now() - (statSync(other, { throwIfNoEntry: false })?.mtimeMs ?? 0) > GRACE_MS)
        rmSync(other, { force: true, recursive: true });
    }
    return file;
  });
}
