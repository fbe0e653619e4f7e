import { join } from 'node:path';
import { readRows } from '../apps/loader/graph/rows.ts';
import { Ledger } from '../apps/loader/ledger/ledger.ts';
import { createSchema, writeEdges, writeNodes } from '../apps/loader/sinks/neo4j/sink.ts';
import { CONSTRAINTS, INDEXES } from '../apps/loader/sinks/neo4j/statements.ts';
import { program, pythonWith, run } from '../infra/programs.ts';
import { Services } from '../infra/services.ts';
import { writeRecords } from './corpus.ts';
import { launch, median, report, scratch, timed } from './measure.ts';
import { clear, using } from './neo4j.ts';
import { FULL } from './recorded.ts';

const ONE_BY_ONE = 2000;
/** neo4j-graphrag writes through APOC, whose jars must be of the server's release. */
const WITH_APOC = '5.26.30';

/** The same edges with the same properties, between nodes that are there already. */
export async function sink(): Promise<void> {
  const services = await Services.in(scratch(), WITH_APOC);
  for (const jar of [
    'org.neo4j.procedure:apoc-core:5.26.19',
    'org.neo4j.procedure:apoc-common:5.26.19',
    'org.roaringbitmap:RoaringBitmap:0.7.17',
    'com.opencsv:opencsv:5.7.1',
  ]) {
    run(program('maven'), [
      '-q',
      '-B',
      'dependency:copy',
      `-Dartifact=${jar}`,
      `-DoutputDirectory=${join(services.folder, 'neo4j/plugins')}`,
    ]);
  }
  await services.start('neo4j');
  return using(services, async (neo4j) => {
    const ledger = Ledger.read(FULL);
    const pages = [...readRows(ledger, 'edge')];
    const edges = pages.flat();
    await clear(neo4j);
    await createSchema(neo4j, [...CONSTRAINTS, ...INDEXES]);
    await writeNodes(neo4j, 'entity', readRows(ledger, 'entity'));
    ledger.close();
    const afresh = (write: () => Promise<{ seconds: number }>) => median(() => clear(neo4j, '()-[x]->()').then(write));
    const ours = await afresh(() => timed(() => writeEdges(neo4j, 'edge', pages)));
    const naive = await afresh(() =>
      timed(async () => {
        for (const { from, type, to, ...properties } of edges.slice(0, ONE_BY_ONE)) {
          await neo4j.run(
            `MERGE (a:Entity {id: $from}) MERGE (b:Entity {id: $to}) MERGE (a)-[r:${type}]->(b) SET r += $properties`,
            { from, to, properties },
          );
        }
      }),
    );
    const [python, file] = [await pythonWith('bench/requirements.txt'), writeRecords('edges.jsonl', edges)];
    const graphrag = await median(async () => {
      await clear(neo4j);
      const { env } = services;
      return { seconds: Number((await launch(python, ['bench/graphrag.py', env.SKG_NEO4J, file], { env }).done).out) };
    });
    const rates = {
      'our sink': edges.length / ours.seconds,
      'one MERGE a triplet': ONE_BY_ONE / naive.seconds,
      "neo4j-graphrag's writer": edges.length / graphrag.seconds,
    };
    report(
      `writing ${edges.length} edges to Neo4j`,
      ['edges/s', 'ours ÷ this'],
      Object.entries(rates).map(([name, rate]) => [name, rate, rates['our sink'] / rate]),
    );
  }).finally(() => services.stop('neo4j', 'SIGKILL'));
}
