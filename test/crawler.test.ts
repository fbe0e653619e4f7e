import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { fileSources } from '@/apps/crawler/files.js';
import { timeOf } from '@/apps/crawler/values.js';
import { program } from '@/infra/programs.js';
import { file, folder, json, lines, skg } from './support/run.ts';

async function read(paths, origin = {}, cursor = null) {
  const entries = [];
  for (const source of fileSources([paths].flat(), { site: 'stackoverflow', ...origin }))
    for await (const group of source.read(cursor)) entries.push(...group);
  const documents = entries.flatMap(({ document }) =>
    document ? [JSON.parse(JSON.stringify({ ...document, seen: undefined }))] : [],
  );
  return {
    documents,
    failures: entries.flatMap(({ failure }) =>
      failure ? [`${failure.where.replace(/.*\//, '')}: ${failure.reason}`] : [],
    ),
    ignored: entries.filter((entry) => entry.ignored).length,
  };
}

const RECORDS = [
  {
    id: 1,
    type: 'question',
    title: 'Naïve "C#", why?',
    body: '<p>One;\ntwo</p>',
    tags: ['c#', '.net'],
    created: '2020-03-04T05:06:00Z',
    score: 1200,
  },
  { id: 2, type: 'answer', parentId: 1, body: '<p>Three</p>', created: '2020-03-25T00:00:00Z', score: -1 },
];
const ROWS = `<row Id="1" PostTypeId="1" CreationDate="2020-03-04T05:06:00.000" Score="1200" Title="Naïve &quot;C#&quot;, why?" Body="&lt;p&gt;One;&#xA;two&lt;/p&gt;" Tags="&lt;c#&gt;&lt;.net&gt;" />
  <row Id="2" PostTypeId="2" ParentId="1" CreationDate="2020-03-25T00:00:00" Score="-1" Body="&lt;p&gt;Three&lt;/p&gt;" />`;
const xml = (rows) => `<?xml version="1.0" encoding="utf-8"?>\n<posts>\n  ${rows}\n</posts>`;
const csv = (
  separator,
  [first, second],
  head = 'Id,PostTypeId,ParentId,CreationDate,Score,Title,Body,Tags',
  tags = '<c#><.net>',
) =>
  [
    head.split(','),
    [1, 1, '', first, '"1,200"', '"Naïve ""C#"", why?"', '"<p>One;\ntwo</p>"', tags],
    [2, 2, 1, second, -1, '', '<p>Three</p>', ''],
  ]
    .map((row) => row.join(separator))
    .join('\r\n');
const ISO = ['2020-03-04 05:06:00', '2020-03-25 00:00:00'];
const ITEMS = [
  {
    question_id: 1,
    title: 'Na&#239;ve &quot;C#&quot;, why?',
    body: '<p>One;\ntwo</p>',
    tags: ['c#', '.net'],
    creation_date: 1583298360,
    score: 1200,
  },
  { answer_id: 2, question_id: 1, body: '<p>Three</p>', creation_date: 1585094400, score: -1 },
];
const clean = (await read(file('posts.jsonl', lines(RECORDS)))).documents;

test('a post keeps its fields', () => {
  expect(clean).toMatchObject([
    {
      key: 'stackoverflow/1',
      kind: 'question',
      title: 'Naïve "C#", why?',
      tags: ['c#', '.net'],
      created: Date.UTC(2020, 2, 4, 5, 6),
      score: 1200,
    },
    { key: 'stackoverflow/2', kind: 'answer', parent: '1', body: '<p>Three</p>' },
  ]);
});

test.each([
  ['gzipped', 'p.jsonl.gz', gzipSync(lines(RECORDS))],
  [
    'with a byte-order mark, CRLF and empty lines',
    'p.jsonl',
    `\ufeff\r\n${lines(RECORDS).replaceAll('\n', '\r\n\r\n')}`,
  ],
  ['as one JSON array', 'p.json', JSON.stringify(RECORDS, null, 2)],
  ['as a dump', 'Posts.xml', xml(ROWS)],
  ['as a dump in UTF-16', 'Posts.xml', Buffer.from(`\ufeff${xml(ROWS)}`, 'utf16le')],
  [
    'as a dump with piped tags and rows over several lines',
    'dump',
    xml(ROWS.replace('&lt;c#&gt;&lt;.net&gt;', '|c#|.net|').replaceAll(' Score', '\n Score')),
  ],
  ['as a saved API reply', 'reply.json', JSON.stringify({ items: ITEMS, has_more: false }, null, 1)],
  ['as a question that carries its answers', 'q.json', JSON.stringify({ ...ITEMS[0], answers: [ITEMS[1]] })],
  ['from Data Explorer', 'q.csv', csv(',', ISO)],
  [
    'from BigQuery',
    'q.csv',
    csv(
      ',',
      ISO.map((date) => `${date}.000 UTC`),
      'id,post_type_id,parent_id,creation_date,score,title,body,tags',
      'c#|.net',
    ),
  ],
  ['from an American spreadsheet', 'q.csv', csv(',', ['3/4/2020 5:06 AM', '3/25/2020 0:00'])],
  [
    'from a European spreadsheet, under a title',
    'q.csv',
    `My export;;\r\n\r\n${csv(';', ['04/03/2020 05:06', '25/03/2020 00:00'])}\r\n;;;;;;;\r\n`,
  ],
  [
    'with tabs and a repeated column',
    'q.txt',
    csv('\t', ISO, 'ID,POSTTYPEID,PARENTID,Creation Date,SCORE,TITLE,BODY,TAGS,Id'),
  ],
])('posts read the same %s', async (_how, name, content) => {
  expect(await read(file(name, content))).toEqual({ documents: clean, failures: [], ignored: 0 });
});

test('a date that could be either way round is refused, unless the order is given', async () => {
  const path = file('q.csv', csv(',', ['04/03/2020 05:06', '05/03/2020']));
  await expect(read(path)).rejects.toThrow(
    /line 2: the date "04\/03\/2020 05:06" could be day first or month first.*--date-order/,
  );
  expect((await read(path, { dateOrder: 'dmy' })).documents[0]).toEqual(clean[0]);
});

test('dates are UTC unless they say otherwise, and impossible ones are refused', () => {
  for (const date of ['2020-03-04T06:06+01:00', '4 March 2020 05:06', '04.03.2020 05:06', 1583298360, '43894.2125'])
    expect(timeOf('d', date)).toBe(Date.UTC(2020, 2, 4, 5, 6));
  for (const date of ['2020-02-30', 'soon', '12']) expect(() => timeOf('d', date)).toThrow(/not a date/);
});

test('a bad row is reported with its line, and the rest load', async () => {
  const big = { id: 9, type: 'question', body: 'x'.repeat(200_001) };
  const jsonl = await read(
    file('p.jsonl', `{"id": 3,\n${lines([RECORDS[0], { id: 4, type: 'poem', body: '' }, big, null, RECORDS[1]])}`),
  );
  expect(jsonl.documents).toEqual(clean);
  expect(jsonl.failures).toEqual(
    [
      /line 1: /,
      /line 3: type must be/,
      /line 4: body has 200001 characters; the limit is 200000/,
      /line 5: this is not a JSON object/,
    ].map((cause) => expect.stringMatching(cause)),
  );
  expect(await read(file('Posts.xml', xml(`<row Id="7" Body="cut\n${ROWS}`)))).toMatchObject({
    documents: clean,
    failures: [expect.stringMatching(/line 3: the row is cut short/)],
  });
  expect(await read(file('Posts.xml', xml(ROWS).replace('</posts>', '')))).toMatchObject({
    documents: clean,
    failures: [expect.stringMatching(/ends before <\/posts>/)],
  });
  expect(await read(file('q.csv', `${csv(',', ISO)}\nx,1,,,,,b,\n9,1,,,,,"never closed`))).toMatchObject({
    documents: clean,
    failures: [
      expect.stringMatching(/line 5: id is not a whole number/),
      expect.stringMatching(/line 6: Quote Not Closed/),
    ],
  });
});

describe('a dump', () => {
  const dump = folder();
  const more = `<row Id="3" PostTypeId="4" Body="Tea is a drink.&#x0E;" OwnerUserId="-1" /><row Id="4" PostTypeId="6" Body="Vote" />
    <row Id="1000000001" PostTypeId="1" OwnerUserId="-1" Body="Invented" /><row Id="5" PostTypeId="2" DeletionDate="2021-01-01T00:00:00" Body="Gone" />`;
  file('Posts.xml', xml(ROWS + more), dump);
  file('Tags.xml', '<tags><row Id="1" TagName="tea" ExcerptPostId="3" /></tags>', dump);
  file('Users.xml', '<users />', dump);

  test('gives tag wikis through Tags.xml, tombstones for deleted rows, and no fabricated post', async () => {
    const found = await read(dump);
    expect(found).toMatchObject({
      failures: [],
      ignored: 2,
      documents: [...clean, { kind: 'wiki', ref: 'tea' }, { ref: '5', deleted: Date.UTC(2021, 0, 1) }],
    });
    expect(await read(join(dump, 'Posts.xml'))).toEqual(found);
    expect(await read([join(dump, 'Tags.xml'), join(dump, 'Posts.xml')])).toEqual(found);
  });

  test('is streamed from a .7z archive, or 7-Zip is asked for', async () => {
    const archive = join(folder(), 'site.7z');
    execFileSync(program('sevenZip'), ['a', archive, '.'], { cwd: dump });
    expect(await read(archive)).toEqual(await read(dump));
    expect(await skg(['ingest', archive], { env: { PATH: '' } })).toMatchObject({
      code: 2,
      err: expect.stringMatching(/7-Zip program .* is not installed/),
    });
  });

  test('goes on from a cursor', async () => {
    expect((await read(dump, {}, '2')).documents.map(({ ref }) => ref)).toEqual(['tea', '5']);
  });
});

test('filters apply to any source, and an answer follows its question wherever that stands', async () => {
  const question = (id, tag, score) => ({
    id,
    type: 'question',
    body: 'x',
    tags: [tag],
    score,
    created: `202${id}-01-01`,
  });
  const answer = (id, parentId) => ({ id, type: 'answer', parentId, body: 'x', score: 0, created: '2019-01-01' });
  const path = file('p.jsonl', lines([answer(10, 2), question(1, 'go', 5), question(2, 'c', 0), answer(11, 1)]));
  const taken = async (...flags) => {
    const report = await json(['ingest', path, '--data', folder(), ...flags]);
    return [report.new, report.filtered];
  };
  expect(
    await Promise.all([
      taken('--tags', 'C'),
      taken('--since', '2022-01-01'),
      taken('--min-score', '1'),
      taken('--limit', '3'),
    ]),
  ).toEqual([
    [2, 2],
    [1, 3],
    [1, 3],
    [3, 0],
  ]);

  const data = folder();
  await json(['ingest', path, '--data', data, '--tags', 'c']);
  expect(
    await json(['ingest', '-', '--data', data, '--tags', 'c'], { input: lines([answer(12, 2), answer(13, 1)]) }),
  ).toMatchObject({ new: 1, filtered: 1 });
});

test.each([
  ['missing.xml', undefined, /cannot read .*missing.xml: no such file/],
  ['cut.jsonl.gz', gzipSync(lines(RECORDS)).subarray(0, 40), /cannot read .*cut.jsonl.gz: the gzip data ends early/],
  ['notes.txt', 'Dear reader', /notes.txt is not Posts.xml, JSON, or CSV/],
  ['Users.xml', '<users></users>', /Users.xml is not a dump's Posts.xml/],
  [
    'error.json',
    '{\n"error_id": 502, "error_name": "throttle_violation", "error_message": "wait"}',
    /error reply of the API: throttle_violation/,
  ],
])('the unusable file %s gets one line that names it, and exit code 2', async (name, content, message) => {
  const { code, err } = await skg(['ingest', content ? file(name, content) : join(folder(), name), '--data', folder()]);
  expect(code).toBe(2);
  expect(err.trim().split('\n').at(-1)).toMatch(message);
});
