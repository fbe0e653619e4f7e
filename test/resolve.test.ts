import { describe, expect, test } from 'vitest';
import { graphOf, load, post, posts, published, synonym, tombstone, wiki } from './support/graphs.ts';
import { file, folder, json, skg } from './support/run.ts';

describe('one thing, one node', () => {
  test('spellings merge, but signs and a leading dot tell names apart', async () => {
    const graph = await graphOf(
      posts(2, ['Node.js:Platform']),
      post([
        'NodeJS:Platform',
        'node js:Platform',
        'C:Language',
        'C++:Language',
        'C#:Language',
        'C--:Language',
        '.NET:Framework',
        'net:Library',
      ]),
    );
    expect(graph.entities.map(({ name }) => name).sort()).toEqual(['.NET', 'C', 'C#', 'C++', 'C--', 'Node.js', 'net']);
    expect(graph.named('NodeJS')[0].posts).toBe(3);
  });

  test('versions count towards their product, but a number that belongs to a name does not', async () => {
    const graph = await graphOf(
      posts(3, ['Python:Language', 'UTF-8:Standard', 'S3:Platform', 'ISO:Standard']),
      post([
        'Python 3.8:Language',
        'python2:Language',
        'UTF:Standard',
        'S:Platform',
        'ISO 8601:Standard',
        'atan:API',
        'atan2:API',
      ]),
    );
    expect(graph.named('Python')).toMatchObject([{ name: 'Python', versions: ['2', '3.8'], posts: 4 }]);
    expect(
      [
        ['UTF-8', 'UTF'],
        ['S3', 'S'],
        ['ISO 8601', 'ISO'],
        ['atan2', 'atan'],
      ].filter(([a, b]) => graph.same(a, b)),
    ).toEqual([]);
  });

  test('one sentence can explain an abbreviation', async () => {
    const graph = await graphOf(
      posts(30, ['JavaScript:Language']),
      posts(20, ['JS:Language']),
      post(['JavaScript:Language consensus JS:Language']),
    );
    expect(graph.entities).toMatchObject([{ name: 'JavaScript', posts: 51 }]);
    expect(graph.aliases.find(({ name }) => name === 'JS').reason).toBe('stated to be JavaScript in 1 post');
  });

  test("a vendor's prefix merges where evidence supports it, and a tag wiki describes its entity", async () => {
    const names = ['Kafka', 'Tomcat', 'Solr'].flatMap((name) => [`${name}:Platform`, `Apache ${name}:Platform`]);
    const graph = await graphOf(
      posts(2, [...names, 'Linux:Platform', 'Oracle Linux:Platform']),
      wiki('apache-kafka', 'Kafka:Platform', 'is a log.'),
      synonym('apache-tomcat', 'tomcat'),
    );
    expect(['Kafka', 'Tomcat', 'Solr'].map((name) => graph.same(name, `Apache ${name}`))).toEqual([true, true, true]);
    expect(graph.same('Linux', 'Oracle Linux')).toBe(false);
    expect(graph.named('Kafka')[0].description).toBe('Kafka is a log.');
  });

  test('a tag synonym that only redirects a topic merges nothing', async () => {
    const graph = await graphOf(
      post([
        'div:API',
        'HTML:Language',
        'Spring:Framework',
        'Spring Core:Framework',
        'Postgres:Platform',
        'PostgreSQL:Platform',
      ]),
      synonym('div', 'html'),
      synonym('spring-core', 'spring'),
      synonym('postgres', 'postgresql'),
    );
    expect([
      graph.same('div', 'HTML'),
      graph.same('Spring Core', 'Spring'),
      graph.same('Postgres', 'PostgreSQL'),
    ]).toEqual([false, false, true]);
  });
});

describe('no false merges', () => {
  test.each([3, 300])('one bad Consensus never fuses Java with JavaScript (%i posts each)', async (count) => {
    const graph = await graphOf(
      posts(count, ['Java:Language']),
      posts(count, ['JavaScript:Language']),
      post(['Java:Language consensus JavaScript:Language 0.99']),
    );
    expect(graph.same('Java', 'JavaScript')).toBe(false);
  });

  test('brother evidence outweighs a tag synonym', async () => {
    const graph = await graphOf(
      posts(4, ['Angular:Framework brother AngularJS:Framework']),
      synonym('angularjs', 'angular'),
    );
    expect(graph.facts).toEqual(['Angular BROTHER_OF AngularJS']);
  });

  test('a short form with two meanings bridges neither', async () => {
    const graph = await graphOf(
      posts(2, ['TypeScript:Language consensus TS:Language']),
      posts(2, ['Transport Stream:Standard consensus TS:Standard']),
    );
    expect(graph.same('TypeScript', 'Transport Stream')).toBe(false);
  });

  test('merges do not chain without limit', async () => {
    const names = ['Alder', 'Birch', 'Cedar', 'Elm', 'Fir', 'Hazel', 'Larch', 'Oak'];
    const graph = await graphOf(
      names.slice(1).flatMap((name, at) => posts(3, [`${names[at]}:Tool consensus ${name}:Tool`])),
    );
    expect([graph.same('Birch', 'Cedar'), graph.same('Alder', 'Oak')]).toEqual([true, false]);
  });

  test('namesakes split where both have real support; a stray type only loses the vote', async () => {
    const graph = await graphOf(
      posts(6, ['Atom:Tool', 'Git:Tool']),
      posts(4, ['Atom:Standard']),
      post(['Git:Standard']),
    );
    expect(graph.entities.map(({ name, type, posts }) => [name, type, posts]).sort()).toEqual([
      ['Atom', 'Standard', 4],
      ['Atom', 'Tool', 6],
      ['Git', 'Tool', 7],
    ]);
  });

  test("a bare API name is scoped by its thread's language, even when the question comes later or is retagged", async () => {
    const data = folder();
    const scopes = () =>
      published(data)
        .named('map')
        .map(({ scope, posts }) => `${scope} ${posts}`)
        .sort();
    await load(
      { data },
      post(['Python:Language', 'map:API'], { tags: ['python-3.x'] }),
      post(['JavaScript:Language', 'map:API'], { tags: ['javascript'] }),
      post(['map:API'], { kind: 'answer', parentId: 5 }),
    );
    await load({ data }, post([], { id: 5, tags: ['python'] }));
    expect(scopes()).toEqual(['JavaScript 1', 'Python 2']);
    await load({ data }, post([], { id: 5, tags: ['javascript'] }));
    expect(scopes()).toEqual(['JavaScript 2', 'Python 1']);
  });

  test('a plain member name is scoped by its owner', async () => {
    const graph = await graphOf(post(['HashMap:API inclusion get:API']), post(['requests:Library inclusion get:API']));
    expect(graph.named('get')).toHaveLength(2);
  });
});

describe('edges', () => {
  test('support counts posts, evidence holds the best three, and agreement raises confidence', async () => {
    const say = (name, score, year) =>
      post([`${name}:Framework use Python:Language ${score}`, `${name}:Framework use Python:Language 0.5`], {
        id: year,
        created: `${year}-01-01`,
      });
    const { edges } = await graphOf(
      say('Django', 0.8, 2020),
      say('django', 0.9, 2021),
      say('DJANGO', 0.7, 2022),
      say('Django 2', 0.6, 2019),
    );
    expect(edges).toMatchObject([
      {
        support: 4,
        versions: ['Django 2'],
        firstSeen: '2019-01-01T00:00:00.000Z',
        sources: [2021, 2020, 2022].map((id) => `https://example.com/q/${id}`),
      },
    ]);
    expect(edges[0].evidence[0]).toBe('django use Python');
    expect(edges[0].confidence).toBeCloseTo(1 - 0.1 * 0.2 ** 0.5 * 0.3 ** 0.25 * 0.4 ** 0.125, 3);
  });

  test('direction is settled by evidence, well supported types stay, and nothing loops', async () => {
    const graph = await graphOf(
      posts(10, ['Flask:Framework use Jinja:Library']),
      posts(5, ['Flask:Framework inclusion Jinja:Library']),
      post([
        'Jinja:Library use Flask:Framework',
        'Flask:Framework brother Jinja:Library',
        'Flask 1.0:Framework brother Flask 2.0:Framework',
      ]),
    );
    expect(graph.facts).toEqual(['Flask INCLUDES Jinja', 'Flask USES Jinja']);
  });

  test('a weak edge stays in the ledger, and a lower threshold publishes it without the model', async () => {
    const data = folder();
    await load({ data }, post(['Flask:Framework use Jinja:Library 0.5']));
    expect(published(data).facts).toEqual([]);
    expect((await skg(['explain', 'flask', 'jinja', '--data', data])).out).toMatch(/not in the graph/);
    expect(await json(['load', '--data', data, '--min-confidence', '0.4'])).toMatchObject({ relations: 1 });
  });
});

describe('taking things back', () => {
  test('an edit replaces its facts, and a deletion takes along all that only it supported', async () => {
    const data = folder();
    await load(
      { data },
      post(['JS:Language', 'JavaScript:Language']),
      post(['JavaScript:Language consensus JS:Language', 'Vue:Framework use JS:Language'], {
        id: 1,
        created: '2020-01-01',
      }),
    );
    await load(
      { data },
      post(['JavaScript:Language consensus JS:Language', 'React:Library use JS:Language'], {
        id: 1,
        updated: '2021-01-01',
      }),
    );
    expect(published(data).facts).toEqual([expect.stringMatching(/^React USES/)]);
    const report = await load(
      { data },
      tombstone(1, '2022-01-01'),
      post(['Vue:Framework'], { id: 1, created: '2020-01-01' }),
    );
    expect(report).toMatchObject({
      deleted: 1,
      unchanged: 1,
      entities: 2,
      relations: 0,
      changes: { edges: { removed: 1 }, merges: { removed: 1 } },
    });
    expect(published(data).same('JS', 'JavaScript')).toBe(false);
  });

  test('the oldest id survives a merge, and the larger part keeps it in a split', async () => {
    const data = folder();
    const idOf = (name) => published(data).named(name)[0].id;
    await load({ data }, post(['JS:Language']));
    const oldest = idOf('JS');
    await load({ data }, posts(5, ['JavaScript:Language']));
    await load({ data }, post(['JavaScript:Language consensus JS:Language'], { id: 1 }));
    expect(idOf('JavaScript')).toBe(oldest);
    await load({ data }, tombstone(1));
    expect([idOf('JavaScript'), idOf('JS') === oldest]).toEqual([oldest, false]);
  });

  test('explain gives the reason for each name, and every sentence with its link, author and licence', async () => {
    const data = folder();
    const says = (id) =>
      post(['JavaScript:Language consensus JS:Language', 'Vue:Framework use JS:Language'], {
        id,
        author: 'example-user',
        created: '2012-01-01',
      });
    await load({ data }, [1, 2, 3, 4, 5].map(says), posts(3, ['JavaScript:Language']));
    expect((await skg(['explain', 'js', '--data', data])).out).toMatch(/JS +stated to be JavaScript in 5 posts/);
    const { out } = await skg(['explain', 'javascript', 'VUE', '--data', data]);
    expect(out.match(/https:\/\/example.com\/q\/\d · example-user · CC BY-SA 3.0/g)).toHaveLength(5);
    expect(await skg(['explain', 'jav', '--data', data])).toMatchObject({
      code: 2,
      err: expect.stringMatching(/Did you mean JavaScript/),
    });
    const groups = file('aliases.json', JSON.stringify({ groups: [['js', 'JavaScript', 'ECMAScript'], ['Vue']] }));
    expect(await json(['evaluate', '--aliases', groups, '--data', data])).toMatchObject({
      graph: { precision: 100, recall: 33.33 },
      'spelling alone': { recall: 0 },
    });
  });

  test('overrides apply on the next run, and removing them restores the graph', async () => {
    const data = folder();
    await load(
      { data },
      posts(2, [
        'Go:Language consensus Gecko:Language',
        'Qt:Framework',
        'Golang:Language',
        'Atom:Tool',
        'Visual Basic:Language brother C#:Language',
        'Spam:Tool use Go:Language',
      ]),
      post(['QT:Framework', 'Atom:Standard']),
    );
    const before = published(data);
    const rules =
      '# ours\nDifferent Go Gecko\nsame go golang # one language\ndifferent Qt QT\ndifferent Atom@Tool Atom@Standard\nrename "visual basic" VB\nretype Qt Library\ndrop Spam\ndrop-edge C# BROTHER_OF "Visual Basic"\ndrop Nobody\n';
    const { err } = await skg(['load', '--data', data, '--overrides', file('rules.txt', rules)]);
    const after = published(data);
    expect(err).toMatch(/rules.txt, line 10: no post names "Nobody"/);
    expect([
      before.same('Go', 'Gecko'),
      after.same('Go', 'Gecko'),
      after.same('Go', 'Golang'),
      after.same('Qt', 'QT'),
    ]).toEqual([true, false, true, false]);
    expect([
      after.named('Atom').length,
      after.named('Visual Basic')[0].name,
      after.named('Qt')[0].type,
      after.named('Spam'),
      after.facts,
    ]).toEqual([2, 'VB', 'Library', [], []]);
    expect((await skg(['load', '--data', data])).err).toMatch(/the last publish had --overrides, and this one has not/);
    expect(published(data).facts).toEqual(before.facts);
  });

  test.each([
    ['merge a b', /line 2: "merge" is none of same, different/],
    ['rename Visual Basic VB', /line 2: write `rename NAME NEW-NAME`, with quotes/],
    ['retype Git Animal', /line 2: "Animal" is none of Language/],
  ])('the wrong rule `%s` is named by its line, before any work', async (rule, message) => {
    expect(await skg(['ingest', '-', '--data', folder(), '--overrides', file('o.txt', `\n${rule}`)])).toMatchObject({
      code: 2,
      err: expect.stringMatching(message),
    });
  });
});
