import { parse } from 'csv-parse/sync';
import { beforeAll, describe, expect, test } from 'vitest';
import { COOKBOOK } from '@/apps/loader/reading/cookbook.js';
import { runQuery } from '@/apps/loader/reading/query.js';
import { Neo4j } from '@/apps/loader/sinks/neo4j/connection.js';
import { cypher, emptyNeo4j, load, post, posts, wiki } from './support/graphs.ts';
import { folder, json, bolt as neo4j, skg } from './support/run.ts';

const data = folder();

beforeAll(async () => {
  await emptyNeo4j();
  await load(
    { data, neo4j },
    posts(
      3,
      [
        'Django:Framework brother Flask:Framework',
        'Python:Language inclusion Django:Framework',
        'Django:Framework use Heroku:Platform',
      ],
      { created: '2020-01-01', title: 'On Django' },
    ),
    post(
      [
        'Django:Framework brother CSS:Language',
        'Django:Framework use Python:Language',
        'Wagtail:Library use Django:Framework',
        'Django:Framework semantic MySQL:Platform',
        'Django:Framework inclusion QuerySet:API',
      ],
      { id: 1, kind: 'answer', author: 'example-user', score: 4, created: '2021-01-01' },
    ),
    post(
      [
        'Java:Language inclusion Hibernate:Framework',
        'Python:Language inclusion SQLAlchemy:Library',
        'Hibernate:Framework semantic MySQL:Platform',
        'JavaScript:Language consensus JS:Language',
      ],
      { created: '2021-01-01' },
    ),
    posts(2, ['JavaScript:Language'], { created: '2022-01-01' }),
    wiki('hibernate', 'Hibernate:Framework', 'maps objects to relational tables in Java.'),
    wiki('sqlalchemy', 'SQLAlchemy:Library', 'is for mapping Python objects to relational tables.'),
    wiki('flask', 'Flask:Framework', 'serves web pages.'),
  );
  await load({ data, neo4j }, post(['Celery:Library use Redis:Platform']));
});

const DJANGO = { name: 'DJANGO' };
const BOTH = { a: 'django', b: 'python' };
const ANSWERS = {
  about: [{ name: 'js' }, [{ name: 'JavaScript', posts: 3 }]],
  peers: [DJANGO, [{ name: 'Flask', support: 3, quote: 'Django brother Flask' }]],
  counterparts: [{ name: 'hibernate', language: 'python' }, [{ name: 'SQLAlchemy' }]],
  similar: [{ name: 'sqlalchemy' }, [{ name: 'Hibernate', languages: ['Java'] }]],
  ecosystem: [
    { name: 'python' },
    [
      { type: 'Framework', names: ['Django'] },
      { type: 'Library', names: ['SQLAlchemy'] },
    ],
  ],
  'built-on': [
    DJANGO,
    [
      { type: 'Language', names: ['Python'] },
      { type: 'Platform', names: ['Heroku'] },
    ],
  ],
  'used-by': [DJANGO, [{ name: 'Wagtail' }]],
  'works-with': [DJANGO, [{ name: 'MySQL' }]],
  apis: [DJANGO, [{ name: 'QuerySet' }]],
  posts: [BOTH, [{ url: 'https://example.com/a/1', score: 4 }, { title: 'On Django' }, {}, {}]],
  answerers: [BOTH, [{ author: 'example-user', answers: 1 }]],
  trend: [
    DJANGO,
    [
      { year: 2020, percent: 100 },
      { year: 2021, percent: 50 },
      { year: 2022, posts: 0 },
    ],
  ],
  'stands-for': [{ name: 'js' }, [{ name: 'JavaScript' }]],
  path: [{ a: 'flask', b: 'hibernate' }, [{ path: ['Flask', 'Django', 'MySQL', 'Hibernate'], weakest: 1 }]],
  new: [{}, [{ source: 'Celery', relation: 'USES', target: 'Redis' }]],
  evidence: [
    BOTH,
    [
      { source: 'Python', relation: 'INCLUDES', support: 3 },
      { source: 'Django', relation: 'USES', url: 'https://example.com/a/1' },
    ],
  ],
};

const operators = (plan) => [plan.operatorType, ...plan.children.flatMap(operators)];

describe.each(Object.entries(COOKBOOK))('the question %s', (name, recipe) => {
  const [parameters, rows] = ANSWERS[name];

  test('has the same right answer in both sinks', async () => {
    const answer = await runQuery(recipe.cypher, { neo4j, parameters });
    expect(answer.rows).toMatchObject(rows);
    expect(await runQuery(recipe.cypher, { data, parameters })).toEqual(answer);
  });

  test("gives Bloom nodes or paths, and finds its entities through Neo4j's indexes", async () => {
    const scene = (await runQuery(recipe.scene, { neo4j, parameters })).rows;
    expect(Object.values(scene[0]).some((value) => value._labels || value.nodes)).toBe(true);
    const connection = await Neo4j.connect({ neo4j });
    const { summary } = await connection.driver
      .executeQuery(`EXPLAIN ${recipe.cypher}`, parameters)
      .finally(() => connection.close());
    expect(operators(summary.plan).join()).toMatch(/IndexSeek/);
    expect(operators(summary.plan).join()).not.toMatch(/AllNodesScan|AllRelationshipsScan/);
  });
});

test("the Perspective has a category for each type, and Bloom's phrases and suggestions all run", async () => {
  const perspective = JSON.parse((await skg(['export', '--format', 'bloom'])).out);
  const shown = perspective.categories.filter(({ id }) => !perspective.hiddenCategories.includes(id));
  expect(shown.map(({ name }) => name)).toEqual([
    'Language',
    'Platform',
    'API',
    'Tool',
    'Library',
    'Framework',
    'Standard',
    'Process',
  ]);
  expect(new Set(shown.map(({ color }) => color)).size).toBe(8);
  for (const category of shown)
    expect(category).toMatchObject({
      styleRules: [{ basedOn: 'posts_bigint', applySize: true }],
      captions: [{ type: 'label' }, { key: 'name', isCaption: true }],
    });
  expect(perspective.hiddenRelationshipTypes).toEqual(['ALIAS_OF', 'MENTIONS']);
  expect(perspective.templates.map((template) => template.cypher)).toEqual(
    Object.values(COOKBOOK).map(({ scene }) => scene),
  );
  for (const { text, params } of perspective.templates)
    expect((text.match(/\$\w+/g) ?? []).sort()).toEqual(params.map(({ name }) => name).sort());
  for (const suggestions of new Set(perspective.templates.flatMap(({ params }) => params.map((param) => param.cypher))))
    expect(await cypher(suggestions)).toContainEqual({ 'e.name': 'Python' });
});

describe.each([
  ['the embedded graph', ['--data', data]],
  ['Neo4j', ['--neo4j', neo4j]],
])('skg query on %s', (_sink, sink) => {
  test('prints a table or JSON, and takes parameters', async () => {
    expect((await skg(['query', '--saved', 'peers', '--param', 'name=flask', ...sink])).out).toMatch(
      /^name +type +support.*\nDjango +Framework +3/s,
    );
    expect(
      await json([
        'query',
        'MATCH (e:Entity) WHERE e.posts >= $n RETURN e.name AS name ORDER BY name;',
        '--param',
        'n=4',
        ...sink,
      ]),
    ).toEqual([{ name: 'Django' }, { name: 'Python' }]);
  });

  test('keeps formulas text in CSV', async () => {
    const { out } = await skg([
      'query',
      "RETURN '=1+1' AS a, -2 AS b, ['@x', 'y'] AS c, 'p;=q' AS d",
      '--csv',
      ...sink,
    ]);
    expect(parse(out)).toEqual([
      ['a', 'b', 'c', 'd'],
      ["'=1+1", '-2', "'@x, y", 'p;=q'],
    ]);
  });

  test.each(['MATCH (n) DETACH DELETE n', "CREATE (:Entity {id: 'x'})", 'CREATE INDEX mine FOR (n:Post) ON (n.title)'])(
    'refuses %s',
    async (write) => {
      expect(await skg(['query', write, ...sink])).toMatchObject({ code: 2, err: expect.stringMatching(/read-only/) });
    },
  );

  test('names a mistake, and stops at its time limit', async () => {
    expect(await skg(['query', 'MATCH (n RETURN n', ...sink])).toMatchObject({
      code: 2,
      err: expect.stringMatching(/^skg: the query is wrong: .*\n$/),
    });
    const endless =
      'MATCH (a), (b), (c), (d), (e), (f), (g) WHERE a.name + b.name + c.name + d.name = e.name + f.name + g.name RETURN count(*)';
    expect(await skg(['query', endless, '--timeout', '0.3', ...sink])).toMatchObject({
      code: 1,
      err: expect.stringMatching(/took longer than 0.3 s/),
    });
  });
});

test('several queries can build and read the embedded graph at once', async () => {
  const fresh = folder();
  await load({ data: fresh }, post(['Git:Tool']));
  const answers = await Promise.all(
    [1, 2, 3].map(() => json(['query', 'MATCH (e:Tool) RETURN e.name AS name', '--data', fresh])),
  );
  expect(answers.flat()).toEqual(Array(3).fill({ name: 'Git' }));
});
