import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { expect, test } from 'vitest';
import { createProgram } from '@/apps/cli/program.js';
import { freePort } from '@/infra/services.js';
import { PACKAGE_ROOT, SHIPPED_MODEL } from '@/packages/shared/paths.js';
import { contents, emptyNeo4j, published } from './support/graphs.ts';
import {
  bolt,
  EXAMPLE,
  file,
  folder,
  json,
  launch,
  lines,
  manyPosts,
  queue,
  redis,
  skg,
  start,
  until,
} from './support/run.ts';

/** The shipped model under another id. */
function otherModel() {
  const other = folder();
  for (const name of readdirSync(SHIPPED_MODEL))
    if (name !== 'model.json') symlinkSync(join(SHIPPED_MODEL, name), join(other, name));
  file(
    'model.json',
    JSON.stringify({ ...JSON.parse(readFileSync(join(SHIPPED_MODEL, 'model.json'), 'utf8')), id: 'other' }),
    other,
  );
  return other;
}

test('embedded, and as separate processes through Redis into Neo4j, the graph is the same; a second run changes nothing', async () => {
  await emptyNeo4j();
  const [embedded, data, flags] = [folder(), folder(), queue()];
  const files = [EXAMPLE, file('more.jsonl', lines(manyPosts(450, 100)))];
  const first = await json(['ingest', ...files, '--data', embedded]);
  expect(first).toMatchObject({ posts: 483, new: 483, unchanged: 0, failed: 0 });
  expect(published(embedded).facts).toEqual(
    expect.arrayContaining(['Flask USES Werkzeug', 'Gradle BROTHER_OF Maven', 'Java INCLUDES Gson']),
  );

  const stages = [
    start(['load', '--data', data, '--neo4j', bolt, ...flags]),
    ...[1, 2].map(() => start(['worker', '--threads', '1', ...flags])),
  ];
  try {
    expect(await json(['crawl', ...files, ...flags])).toMatchObject({
      posts: 483,
      sentences: first.sentences,
      entities: first.entities,
      relations: first.relations,
    });
    expect(await contents({ neo4j: bolt })).toEqual(await contents({ data: embedded }));
    const nothing = {
      unchanged: 483,
      sentences: 0,
      changes: { entities: { added: 0, removed: 0 }, edges: { added: 0, removed: 0 } },
    };
    expect(await json(['crawl', ...files, ...flags])).toMatchObject(nothing);
    expect(await json(['ingest', ...files, '--data', embedded])).toMatchObject(nothing);
    expect(await json(['ingest', ...files, '--data', data, ...flags])).toMatchObject(nothing);

    const status = await json(['status', '--data', folder(), ...flags]);
    expect(status).toMatchObject({
      posts: 483,
      loaders: 1,
      workers: { [first.models[0]]: 2 },
      queues: { extract: { waiting: 0 } },
      lastRun: { unchanged: 483 },
    });
    const client = new Redis(redis);
    expect(
      (await client.keys(`${flags[3]}:*`).finally(() => client.disconnect())).filter((key) => /-\d+-\d+$/.test(key)),
    ).toEqual([]);
    expect(await skg(['load', '--data', folder(), ...flags])).toMatchObject({
      code: 2,
      err: expect.stringMatching(/a loader with other data is already on/),
    });
  } finally {
    expect((await Promise.all(stages.map((stage) => stage.stop()))).map(({ code }) => code)).toEqual([0, 0, 0]);
  }
});

test('ingest --redis runs every stage itself, and every flag has a variable', async () => {
  const env = {
    SKG_REDIS: redis,
    SKG_QUEUE_PREFIX: 'variables',
    SKG_DATA: folder(),
    SKG_LIMIT: '5',
    SKG_NO_POSTS: 'false',
    SKG_NEO4J: '',
  };
  expect(await json(['ingest', EXAMPLE], { env })).toMatchObject({ new: 5 });
  expect(await json(['query', 'MATCH (p:Post) RETURN count(p) AS n'], { env })).toEqual([{ n: 5 }]);
});

test('a new score needs no extraction, and a new model extracts again', async () => {
  const data = folder();
  const [post] = manyPosts(1);
  await json(['ingest', '-', '--data', data], { input: lines([post]) });
  expect(await json(['ingest', '-', '--data', data], { input: lines([{ ...post, score: 9 }]) })).toMatchObject({
    unchanged: 1,
    sentences: 0,
  });
  expect(await json(['query', 'MATCH (p:Post) RETURN p.score AS score', '--data', data])).toEqual([{ score: 9 }]);
  expect(await json(['ingest', '-', '--data', data, '--model', otherModel()], { input: lines([post]) })).toMatchObject({
    edited: 1,
    sentences: 4,
    models: ['other'],
  });
});

test('workers with different models are noticed', async () => {
  const flags = queue();
  const workers = [[], ['--model', otherModel()]].map((model) =>
    start(['worker', '--threads', '1', ...model, ...flags]),
  );
  try {
    await until(async () => /different models/.test((await skg(['status', '--data', folder(), ...flags])).out));
  } finally {
    await Promise.all(workers.map((worker) => worker.stop()));
  }
  expect(workers[1].err).toMatch(/Model other on cpu/);
});

test('a post past a limit is set aside without its batch, counts reconcile, and retry runs it again', async () => {
  const data = folder();
  const deep = { id: 900, type: 'question', body: '<b>'.repeat(300) };
  const crowded = { id: 901, type: 'question', body: `I know ${'Java, Python, Ruby, '.repeat(100)}` };
  const run = await skg(['ingest', '-', '--data', data, '--json'], {
    input: `${lines([...manyPosts(3), deep, crowded])}{oops\n`,
  });
  expect([run.code, JSON.parse(run.out)]).toMatchObject([1, { posts: 6, new: 3, failed: 3 }]);
  expect(run.err).toMatch(/stdin, line 6/);
  expect((await skg(['status', '--data', data])).out).toMatch(
    /stackoverflow\/900: the HTML is nested deeper.*stackoverflow\/901: a sentence has \d+ entities; the limit is 200/s,
  );
  await json(['ingest', '-', '--data', data], { input: lines([{ ...deep, body: 'Mended' }]) });
  const retried = await skg(['retry', '--data', data, '--json']);
  expect([retried.code, JSON.parse(retried.out)]).toMatchObject([
    1,
    { posts: 1, failures: [{ where: 'stackoverflow/901' }] },
  ]);
});

test('SIGTERM stores what is under way, and the next run goes on from there', async () => {
  const [data, path] = [folder(), file('p.jsonl', lines(manyPosts(1500)))];
  const running = start(['ingest', path, '--data', data, '--json', '--threads', '1']);
  await until(
    async () =>
      /Model/.test(running.err) && JSON.parse((await skg(['status', '--data', data, '--json'])).out).posts > 0,
  );
  const first = JSON.parse((await running.stop()).out);
  expect([running.code, first.stopped]).toEqual([1, 'it was interrupted']);
  expect(await json(['ingest', path, '--data', data])).toMatchObject({ posts: 1500 - first.new, unchanged: 0 });
});

test('an unreachable server gets one line that names it, and no password', async () => {
  const port = await freePort();
  for (const [flags, env, message] of [
    [['--redis', `redis://:hunter2@127.0.0.1:${port}`], {}, `cannot reach Redis at redis://:***@127.0.0.1:${port}`],
    [['--neo4j', `bolt://neo4j:hunter2@127.0.0.1:${port}`], {}, `cannot reach Neo4j at bolt://127.0.0.1:${port}`],
    [['--neo4j', bolt], { NEO4J_PASSWORD: 'hunter2' }, 'refused the login'],
  ]) {
    const { code, err } = await skg(['ingest', EXAMPLE, '--data', folder(), ...flags], { env });
    expect([code, err.trim().split('\n').length, err.includes(message), err.includes('hunter2')], err).toEqual([
      1,
      1,
      true,
      false,
    ]);
  }
});

test('doctor checks everything, and says how to mend an eviction policy', async () => {
  const flags = ['doctor', '--data', folder(), '--redis', redis, '--neo4j', bolt];
  expect((await json(flags)).map(({ check, ok }) => ok && check)).toEqual([
    'data',
    'model',
    'device',
    'redis',
    'neo4j',
  ]);
  const client = new Redis(redis);
  await client.config('SET', 'maxmemory-policy', 'allkeys-lru');
  const result = await skg(flags);
  await client.config('SET', 'maxmemory-policy', 'noeviction').finally(() => client.disconnect());
  expect(result).toMatchObject({
    code: 1,
    out: expect.stringMatching(/FAIL +redis.*allkeys-lru.*\n.*maxmemory-policy noeviction/),
  });
});

test('stages serve metrics and health on loopback, and log JSON', async () => {
  const flags = [...queue(), '--metrics', '0', '--log', 'json'];
  const stages = [start(['load', '--data', folder(), ...flags]), start(['worker', '--threads', '1', ...flags])];
  try {
    await json(['crawl', EXAMPLE, ...flags]);
    const [loader, worker] = stages.map(({ err }) => /http:\/\/127.0.0.1:\d+/.exec(err)[0]);
    expect(await (await fetch(`${loader}/metrics`)).text()).toMatch(/skg_posts_total\{outcome="new"\} 33/);
    expect(await (await fetch(`${worker}/metrics`)).text()).toMatch(/skg_sentences_total [1-9]/);
    expect((await fetch(`${worker}/health`)).status).toBe(200);
  } finally {
    await Promise.all(stages.map((stage) => stage.stop()));
  }
  for (const line of stages[1].err.trim().split('\n'))
    expect(JSON.parse(line)).toMatchObject({ level: 'info', msg: expect.any(String) });
});

test('a wrong call exits 2, and every command has an example', async () => {
  for (const args of [
    ['ingest'],
    ['worker'],
    ['ingest', '-', '--limit', 'many'],
    ['nonsense'],
    ['query', 'RETURN 1', '--data', folder()],
  ])
    expect((await skg(args)).code, args.join(' ')).toBe(2);
  for (const command of createProgram('0').commands)
    expect((await skg([command.name(), '--help'])).out).toMatch(new RegExp(`Example:\\n.*skg ${command.name()}`));
});

test('npm start shows facts and what to try next', async () => {
  const { code, out } = await launch('npm', ['start'], { cwd: PACKAGE_ROOT }).done;
  expect([code, out]).toEqual([0, expect.stringMatching(/The best facts found.*USES.*Try next/s)]);
});
