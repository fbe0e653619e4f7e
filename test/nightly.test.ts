import { afterEach, beforeEach, expect, test } from 'vitest';
import { published } from './support/graphs.ts';
import { folder, json, queue, services, skg, start, until } from './support/run.ts';
import { fakeSite } from './support/site.ts';

const now = () => Math.floor(Date.now() / 1000);
const DAY = now() - 86_400;
let site;
let data;

beforeEach(async () => {
  [site, data] = [await fakeSite(), folder()];
});
afterEach(() => {
  site.close();
  expect(site.violations).toEqual([]);
});

const call = (...flags) => ['nightly', '--api-url', site.url, '--data', data, '--threads', '1', ...flags];
const FIRST = ['--since', '2020-01-01'];

test('nights bring what is new, edited, deleted and undeleted; a quiet night exits 0', async () => {
  site.ask(1, DAY, 'Flask is based on Werkzeug.', ['python', 'c#']);
  site.reply(2, 1, DAY + 1, 'Celery is built on Redis.');
  site.wikis['c#'] = 'C# is a language &amp; more.';
  site.synonyms.push({ from_tag: 'csharp', to_tag: 'c#', creation_date: DAY });
  expect(await skg(call())).toMatchObject({ code: 2, err: expect.stringMatching(/first run .* needs --since/) });
  expect(await json(call(...FIRST))).toMatchObject({ relations: 2, failed: 0, topNewFacts: [{}, {}] });
  expect(published(data).named('C#')[0].description).toBe('C# is a language & more.');
  expect(
    await json(['query', 'MATCH (p:Post {id: 1}) RETURN p.title AS title, p.author AS author', '--data', data]),
  ).toEqual([{ title: "Question 1 'here'", author: 'example & co' }]);
  expect(await json(call(...FIRST))).toMatchObject({ new: 0, edited: 0, deleted: 0, sentences: 0, rechecked: 2 });

  const answer = site.posts.get(2);
  site.posts.delete(2);
  site.ask(1, now() - 5, 'Flask is based on Jinja2.');
  expect(await json(call())).toMatchObject({ edited: 1, deleted: 1, changes: { edges: { added: 1, removed: 2 } } });
  site.posts.set(2, answer);
  expect(await json(call())).toMatchObject({ new: 1 });
  expect(published(data).facts).toEqual(['Celery USES Redis', 'Flask USES Jinja2']);
});

test('it passes the 25-page limit and a crowded second, stops cleanly when the quota ends, and goes on', async () => {
  for (let id = 1; id <= 2800; id++) site.ask(id, DAY + (id > 250 ? id : 0), '');
  for (const post of site.posts.values()) post.title = '';
  site.quota = 10;
  const first = await json(call(...FIRST));
  expect(first.stopped).toMatch(/quota/);
  expect(await json(call())).toMatchObject({ posts: 0, stopped: expect.stringMatching(/throttling/) });
  site.quota = 300;
  const second = await json(call());
  expect([first.new > 0, first.new + second.new, second.unchanged]).toEqual([true, 2801, 1]);
});

test('--tags takes any of the tags, with their answers', async () => {
  for (const [id, tag] of ['go', 'rust', 'php'].entries()) {
    site.ask(id + 1, DAY, 'A question.', [tag]);
    site.reply(id + 11, id + 1, DAY + 5, 'An answer.');
  }
  await json(call(...FIRST, '--tags', 'go,rust'));
  expect(
    (await json(['query', 'MATCH (p:Post) RETURN p.id AS id ORDER BY id', '--data', data])).map(({ id }) => id),
  ).toEqual([1, 2, 11, 12]);
});

test('it obeys backoff and outlasts passing errors', async () => {
  for (let id = 1; id <= 120; id++) site.ask(id, DAY + id, '');
  site.backoff = 1;
  const errors = [
    { status: 503, body: '<html>Down</html>' },
    { status: 400, body: { error_id: 500, error_name: 'internal_error', error_message: 'oops' } },
  ];
  site.intercept = (path) => (path === '/answers' ? errors.shift() : undefined);
  expect(await json(call(...FIRST))).toMatchObject({ new: 121 });
});

test('an error is never taken for a deletion, and the key is sent but never shown', async () => {
  site.ask(1, DAY, 'Flask is based on Werkzeug.');
  await json(call(...FIRST, '--api-key-in', 'header'), { env: { SKG_API_KEY: 's3cret((' } });
  expect(site.requests[0]).toMatchObject({ headers: { authorization: 'Bearer s3cret((' } });
  site.intercept = (path, { key }) =>
    path.startsWith('/posts')
      ? { status: 400, body: { error_id: 400, error_name: 'bad_parameter', error_message: `key ${key} is wrong` } }
      : undefined;
  const { code, out, err } = await skg(call('--api-key', 's3cret(('));
  expect([code, site.requests.at(-1).query.key]).toEqual([2, 's3cret((']);
  expect(err).toMatch(/bad_parameter/);
  expect(out + err + JSON.stringify(await json(['status', '--data', data]))).not.toMatch(/s3cret/);
  expect(published(data).facts).toEqual(['Flask USES Werkzeug']);
});

test('--schedule stays up, and runs again after Redis has lost its data', async () => {
  site.ask(1, DAY, 'Flask is based on Werkzeug.');
  expect(await skg(call(...FIRST, ...queue(), '--schedule', 'often'))).toMatchObject({
    code: 2,
    err: expect.stringMatching(/not a cron pattern/),
  });
  const nightly = start(call(...FIRST, ...queue(), '--schedule', '* * * * * *'));
  try {
    await until(() => /and 1 edge /.test(nightly.out));
    await services.stop('redis', 'SIGKILL');
    await services.start('redis');
    site.ask(2, now(), 'Celery is built on Redis.');
    await until(() => /and 2 edges /.test(nightly.out));
  } finally {
    await nightly.stop();
  }
  expect(nightly.code, nightly.err).toBe(0);
});

test('two runs never overlap', async () => {
  for (let id = 1; id <= 120; id++) site.ask(id, DAY + id, '');
  site.backoff = 60;
  const flags = [...FIRST, ...queue()];
  const first = start(call(...flags));
  await until(() => site.requests.length > 0);
  const second = await skg(['crawl', '--api', '--api-url', site.url, ...flags]);
  await first.stop();
  expect(second).toMatchObject({
    code: 1,
    err: expect.stringMatching(/another stackoverflow nightly run is still going/),
  });
  expect(site.requests).toHaveLength(1);
});
