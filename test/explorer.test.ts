import { get } from 'node:http';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { program } from '@/infra/programs.js';
import { load, post, posts, wiki } from './support/graphs.ts';
import { folder, start, until } from './support/run.ts';

const data = folder();
const HOSTILE = '<img src=x onerror=alert(1)>';
let server;
let url;
let browser;
let page;
let problems;

beforeAll(async () => {
  await load(
    { data },
    posts(
      3,
      ['Django:Framework brother Flask:Framework', 'Python:Language inclusion Django:Framework', 'JavaScript:Language'],
      { author: 'example-user' },
    ),
    post([
      'Flask:Framework use Werkzeug:Library',
      `${HOSTILE}:Tool use Django:Framework`,
      'JavaScript:Language consensus JS:Language',
    ]),
    wiki('django', 'Django:Framework', `serves ${HOSTILE} pages.`),
  );
  server = start(['explore', '--data', data, '--port', '0']);
  url = (await until(() => server.out)).trim();
  browser = await chromium.launch({
    executablePath: program('chromium'),
    args: ['--enable-unsafe-swiftshader', '--disable-quic'],
  });
});
afterAll(() => Promise.all([browser?.close(), server.stop()]));

beforeEach(async () => {
  page = await browser.newPage();
  problems = [];
  page.on('pageerror', (error) => problems.push(error.message)).on('dialog', () => problems.push('a dialog opened'));
  page.on(
    'request',
    (request) => !/^(data|blob):/.test(request.url()) && !request.url().startsWith(url) && problems.push(request.url()),
  );
  await page.goto(url);
});
afterEach(async () => {
  await page.close();
  expect(problems).toEqual([]);
});

const shows = (selector, text) =>
  expect.poll(() => page.locator(selector).allInnerTexts().then(String), { timeout: 20_000 }).toMatch(text);

test('it opens on the best-known entities, drawn in WebGL, and a click on a node expands it', async () => {
  await shows('#status', '6 entities, 4 edges');
  await page.goto(`${url}?types=Library`);
  await shows('#status', '1 entities');
  await page.waitForSelector('#graph[data-settled="true"] canvas');
  await page.locator('#graph').click();
  await shows('#panel h2', 'Werkzeug');
});

test('the drawing survives a pointer that sweeps over it while the view changes', async () => {
  await page.waitForSelector('#graph[data-settled="true"] canvas');
  const { x, y, width, height } = await page.locator('#graph').boundingBox();
  await page.mouse.move(x + width / 2, y);
  await page.mouse.move(x + width / 2, y + height / 2, { steps: 10 });
  await page.evaluate(() => document.querySelector('#panel a[href*=django]').click());
  await page.mouse.move(x + width / 2, y + height, { steps: 10 });
  await page.waitForSelector('#graph[data-settled="true"] canvas');
  await shows('#panel h2', 'Django');
});

test('by keyboard alone: search an alias, open it, and come back', async () => {
  await shows('#panel h2', 'The best known');
  await page.keyboard.press('/');
  await page.keyboard.type('js');
  await shows('#hits', /JavaScript.*JS/);
  await page.keyboard.press('Enter');
  await shows('#panel', /JavaScript.*Also JS/s);
  await page.goBack();
  await shows('#panel h2', 'The best known');
});

test('the panel quotes each edge with both names marked and a link, and post text stays text', async () => {
  await page.goto(`${url}?id=django&selected=django`);
  await shows('#panel', `Django serves ${HOSTILE} pages.`);
  await shows('#panel blockquote mark', /^Django,Flask/);
  await shows('#panel blockquote', 'example-user · CC BY-SA');
  expect(await page.locator('#panel blockquote a').first().getAttribute('href')).toMatch(
    /^https:\/\/example.com\/q\/\d+$/,
  );
  await page.locator('summary', { hasText: HOSTILE }).locator('.soft').click();
  await shows('#panel mark', HOSTILE);
  expect(await page.locator('img').count()).toBe(0);
});

test('filters and paths have their own URL', async () => {
  await page.goto(`${url}?id=django&selected=django`);
  await page.getByLabel('is a peer of').uncheck();
  await shows('#status', '3 entities, 2 edges');
  await page.getByLabel('Least support').fill('2');
  await page.keyboard.press('Enter');
  await shows('#status', '2 entities, 1 edges');
  await page.reload();
  await shows('#status', '2 entities, 1 edges');

  await page.goto(`${url}?id=python&selected=python`);
  await page.getByPlaceholder('From Python to').fill('werk');
  await page.keyboard.press('Enter');
  await shows('#panel h2', 'From Python to Werkzeug');
  await page.reload();
  await shows('#panel summary', /Python includes.*Django.*Flask uses.*Werkzeug/s);
});

test('pasted text is read by the model', async () => {
  await page.getByRole('button', { name: 'Paste text' }).click();
  await page.getByLabel('Text to read').fill('Redis is written in C.');
  await page.getByRole('button', { name: 'Find entities' }).click();
  await shows('#panel', 'Redis —use→ C');
});

test('it follows the system into the dark, and can be switched', async () => {
  const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await ground();
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect.poll(ground).not.toBe(light);
  await page.locator('#theme').click();
  expect(await ground()).toBe(light);
});

test('it shows what a loader publishes meanwhile', async () => {
  await load({ data }, post(['Zig:Language']));
  expect(await (await fetch(`${url}api/search?q=zi`)).json()).toMatchObject([{ name: 'Zig' }]);
});

test('other origins, other host names, writes and oversized text are refused', async () => {
  const status = (headers) =>
    new Promise((resolve) => get(`${url}api/view`, { headers }, (response) => resolve(response.resume().statusCode)));
  expect([
    await status({}),
    await status({ host: 'example.com' }),
    await status({ origin: 'https://example.com' }),
  ]).toEqual([200, 403, 403]);
  expect((await fetch(`${url}api/entity?id=django`, { method: 'DELETE' })).status).toBe(404);
  expect((await fetch(`${url}api/view?limit=999999`)).status).toBe(400);
  expect((await fetch(`${url}api/extract`, { method: 'POST', body: 'x'.repeat(30_000) })).status).toBe(413);
});
