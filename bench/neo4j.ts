import { hash } from 'node:crypto';
import { cpSync, renameSync, rmSync } from 'node:fs';
import { type QueryOptions, runQuery } from '../apps/loader/reading/query.ts';
import { Neo4j } from '../apps/loader/sinks/neo4j/connection.ts';
import type { Services } from '../infra/services.ts';
import { heldOutPosts, POSTS, WIKIS, writeRecords } from './corpus.ts';
import { distributed } from './extraction.ts';
import { median, report, scratch, skg } from './measure.ts';
import { FULL } from './recorded.ts';

export async function clear(neo4j: Neo4j, pattern = '(x)'): Promise<void> {
  while (
    (await neo4j.run<{ n: number }>(`MATCH ${pattern} WITH x LIMIT 20000 DETACH DELETE x RETURN count(*) AS n`))[0]!.n >
    0
  );
}

/** As a new database is, with no indexes either. */
async function reset(neo4j: Neo4j): Promise<void> {
  for (const kind of ['CONSTRAINT', 'INDEX'])
    for (const { name } of await neo4j.run<{ name: string }>(`SHOW ${kind} YIELD name WHERE name STARTS WITH 'skg_'`))
      await neo4j.run(`DROP ${kind} ${name}`);
  await clear(neo4j);
}

export async function using<T>({ env }: Services, work: (neo4j: Neo4j) => Promise<T>): Promise<T> {
  const neo4j = await Neo4j.connect({ neo4j: env.SKG_NEO4J, neo4jPassword: env.NEO4J_PASSWORD });
  return work(neo4j).finally(() => neo4j.close());
}

export function increment(services: Services): Promise<void> {
  return using(services, async (neo4j) => {
    const posts = await heldOutPosts(3000);
    let round = 0;
    // Other posts each time, under ids that the corpus does not have.
    const add = (data: string) => {
      const shift = ++round * 1e8;
      const some = posts
        .filter((_, at) => at % 3 === round % 3)
        .map((post) => ({ ...post, id: post.id + shift, parentId: post.parentId && post.parentId + shift }));
      return skg(['ingest', writeRecords('posts.jsonl', some), '--data', data, '--neo4j', services.env.SKG_NEO4J]);
    };
    const empty = await median(() => clear(neo4j).then(() => add(scratch())));
    const data = scratch();
    cpSync(FULL, data, { recursive: true });
    await clear(neo4j);
    const rebuild = await skg(['load', '--rebuild', '--data', data, '--neo4j', services.env.SKG_NEO4J]);
    const full = await median(() => add(data));
    report(
      'into Neo4j',
      ['seconds', '× empty'],
      [
        ['1,000 posts onto an empty graph', empty.seconds, 1],
        ['1,000 posts onto the full graph', full.seconds, full.seconds / empty.seconds],
        ['skg load --rebuild', rebuild.seconds],
      ],
    );
  });
}

const CONTENTS = [
  'MATCH (e:Entity) RETURN [e.name, e.type, e.scope, e.aliases, e.versions, e.languages, e.description, e.posts, e.postsByYear, e.firstSeen] AS row',
  'MATCH (a:Entity)-[r]->(b:Entity) RETURN [a.name, a.type, type(r), b.name, b.type, r.support, r.confidence, r.evidence, r.sources, r.score] AS row',
  'MATCH (n)-[r:ALIAS_OF|MENTIONS]->(e:Entity) RETURN [n.key, n.name, n.reason, n.title, n.score, e.name, e.type] AS row',
];

async function digest(sink: QueryOptions): Promise<string> {
  const rows: string[][] = [];
  for (const cypher of CONTENTS)
    rows.push((await runQuery(cypher, { ...sink, timeout: 300 })).rows.map(({ row }) => JSON.stringify(row)).sort());
  return `${rows.map(({ length }) => length).join(' + ')} rows, ${hash('sha1', rows.flat().join()).slice(0, 12)}`;
}

export async function whole(services: Services): Promise<void> {
  let data = '';
  const embedded = () => skg(['ingest', POSTS, WIKIS, '--data', data, '--json']);
  const runs = {
    embedded: await median(() => {
      data = scratch();
      return embedded();
    }),
    'embedded, again': await median(embedded),
    'through BullMQ into Neo4j, two workers': await median(() =>
      using(services, reset).then(() => distributed([POSTS, WIKIS], services)),
    ),
  };
  report(
    'the whole corpus',
    ['seconds', 'sentences', 'sentences/s', '× embedded', 'peak MB (of a worker)', 'changes'],
    Object.entries(runs).map(([name, { seconds, out, megabytes }]) => {
      const { sentences, changes } = JSON.parse(out);
      return [name, seconds, sentences, sentences / seconds, runs.embedded.seconds / seconds, megabytes, changes];
    }),
  );
  console.log(`Embedded: ${await digest({ data })}. Neo4j: ${await digest({ neo4j: services.env.SKG_NEO4J })}.`);
  rmSync(FULL, { recursive: true, force: true });
  renameSync(data, FULL);
}
