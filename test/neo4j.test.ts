import { cpSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { contents, cypher, emptyNeo4j, load, post, posts, tombstone } from './support/graphs.ts';
import { folder, json, bolt as neo4j, skg } from './support/run.ts';

beforeEach(emptyNeo4j);

const FACTS = ['Flask:Framework use Werkzeug:Library', 'C++:Language brother C#:Language', 'C:Language'];

test('counts are integers, and C++ and C# can be found in full text', async () => {
  await load({ data: folder(), neo4j }, post(FACTS, { created: '2020-01-01' }));
  expect(
    await cypher(
      'MATCH (p:Post)-[:MENTIONS]->(e:Framework)-[r:USES]->() RETURN [x IN [p.id, e.posts, e.years[0], r.support] | x IS :: INTEGER] AS whole',
    ),
  ).toEqual([{ whole: [true, true, true, true] }]);
  for (const [search, name] of [
    ['c\\+\\+', 'C++'],
    ['c#', 'C#'],
  ]) {
    expect(
      await cypher("CALL db.index.fulltext.queryNodes('skg_names', $search) YIELD node RETURN node.name AS name", {
        search,
      }),
    ).toEqual([{ name }]);
  }
});

test('a name that looks like Cypher stays text', async () => {
  const data = folder();
  await load({ data, neo4j }, post(["x'}) DETACH DELETE n //:Tool use `a` $b \\u0027:Library"]));
  expect(await cypher('MATCH (a)-[:USES]->(b) RETURN a.name AS a, b.name AS b')).toEqual([
    { a: "x'}) DETACH DELETE n //", b: '`a` $b \\u0027' },
  ]);
  expect(await contents({ neo4j })).toEqual(await contents({ data }));
});

test.each(['MATCH (n) DETACH DELETE n', 'MATCH ()-[r:USES]->() DELETE r'])(
  'a Neo4j that lost our data is noticed and restored: %s',
  async (damage) => {
    const data = folder();
    await load({ data, neo4j }, post(FACTS));
    await cypher(damage);
    expect((await skg(['load', '--data', data, '--neo4j', neo4j])).err).toMatch(/restoring it/);
    expect(await contents({ neo4j })).toEqual(await contents({ data }));
  },
);

test("--rebuild replaces another ledger's graph and mends altered values, but never from a folder with no ledger", async () => {
  const data = folder();
  await load({ data: folder(), neo4j }, post(['Flask:Library use Gecko:Tool']));
  await load({ data }, post(FACTS));
  expect((await skg(['load', '--rebuild', '--data', folder(), '--neo4j', neo4j])).code).toBe(2);
  await json(['load', '--rebuild', '--data', data, '--neo4j', neo4j]);
  await cypher('MATCH (e:Entity) SET e.posts = 99');
  await json(['load', '--rebuild', '--data', data, '--neo4j', neo4j]);
  expect(await contents({ neo4j })).toEqual(await contents({ data }));
});

test('a ledger restored from a backup takes Neo4j back with it', async () => {
  const [data, backup] = [folder(), folder()];
  await load({ data, neo4j }, post(FACTS));
  cpSync(data, backup, { recursive: true });
  await load({ data, neo4j }, post(['Vim:Tool']));
  await load({ data: backup, neo4j }, post(['Emacs:Tool']));
  expect(await contents({ neo4j })).toEqual(await contents({ data: backup }));
});

test('what users add is never touched, and a merge carries it to the survivor', async () => {
  const data = folder();
  await load(
    { data, neo4j },
    posts(3, ['JavaScript:Language']),
    post(['Vue:Framework use JavaScript:Language', 'Gone:Tool'], { id: 1 }),
  );
  await load({ data, neo4j }, post(['JS:Language']));
  await cypher(`MATCH (js:Entity {name: 'JS'}), (vue:Entity {name: 'Vue'}), (full:Entity {name: 'JavaScript'})
    CREATE (t:Team {name: 'web'})-[:\`LIKES A LOT\` {since: 2020}]->(js), (vue)-[:USES {mine: true}]->(full), (:Entity {id: 'mine', name: 'Mine'})
    SET js.owner = 'web', js:Approved, full.note = 'kept'`);
  await load({ data, neo4j }, post(['JavaScript:Language consensus JS:Language']), tombstone(1));
  await json(['load', '--rebuild', '--data', data, '--neo4j', neo4j]);
  expect(
    await cypher(
      'MATCH (:Team)-[r]->(e:Entity:Approved) RETURN type(r) AS type, r.since AS since, e.name AS name, e.owner AS owner, e.note AS note',
    ),
  ).toEqual([{ type: 'LIKES A LOT', since: 2020, name: 'JavaScript', owner: 'web', note: 'kept' }]);
  expect(await cypher('MATCH (a)-[r:USES]->() RETURN labels(a) AS labels, a.name AS name, properties(r) AS r')).toEqual(
    [{ labels: ['Retired'], name: 'Vue', r: { mine: true } }],
  );
  expect(await cypher('MATCH (e) WHERE e:Entity OR e:Retired RETURN e.name AS name ORDER BY name')).toEqual([
    { name: 'JavaScript' },
    { name: 'Mine' },
    { name: 'Vue' },
  ]);
});

test('--no-posts takes Post nodes out, and keeps the counts', async () => {
  const data = folder();
  await load({ data, neo4j }, post(FACTS));
  await json(['load', '--no-posts', '--data', data, '--neo4j', neo4j]);
  expect(await cypher("MATCH (e:Entity {name: 'Flask'}) RETURN e.posts AS posts, COUNT { (:Post) } AS nodes")).toEqual([
    { posts: 1, nodes: 0 },
  ]);
});

test('a graph of a newer format is refused', async () => {
  await cypher('CREATE (:SkgState {format: 99})');
  expect(await skg(['ingest', '-', '--data', folder(), '--neo4j', neo4j])).toMatchObject({
    code: 2,
    err: expect.stringMatching(/has format 99.*upgrade skg/),
  });
});
