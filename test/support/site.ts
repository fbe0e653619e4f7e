import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';

const error = (error_id, error_name, error_message) => ({ status: 400, body: { error_id, error_name, error_message } });

/** The Stack Exchange API on loopback: its wrapper, windows, paging, quota, backoff and errors. */
export async function fakeSite() {
  const site = {
    posts: new Map(),
    wikis: {},
    synonyms: [],
    quota: 300,
    requests: [],
    violations: [],
    intercept: () => undefined,
    backoff: 0,
    url: '',
  };
  const backoffUntil = new Map();

  const select = (path, query) => {
    const [, method, list = '', detail] = path.split('/');
    const ids = list.split(';').map(decodeURIComponent);
    if (ids.length > (detail === 'wikis' ? 20 : 100)) return undefined;
    if (list === 'synonyms') return site.synonyms;
    if (detail === 'wikis')
      return ids.filter((tag) => site.wikis[tag]).map((tag) => ({ tag_name: tag, excerpt: site.wikis[tag] }));
    const all = [...site.posts.values()];
    if (detail === 'answers') return all.filter((post) => post.answer_id && ids.includes(String(post.question_id)));
    const listed = all.filter((post) => !list || ids.includes(String(post.answer_id ?? post.question_id)));
    if (method === 'posts') return listed.map((post) => ({ post_id: post.answer_id ?? post.question_id }));
    return listed.filter(
      (post) =>
        Boolean(post.answer_id) === (method === 'answers') &&
        (!query.tagged || query.tagged.split(';').every((tag) => post.tags.includes(tag))),
    );
  };

  const answer = (path, query, headers) => {
    const method = path.replace(/\/[^/]*[\d;][^/]*/, '/{}');
    if (Date.now() < (backoffUntil.get(method) ?? 0)) site.violations.push(`backoff on ${method}`);
    if (site.quota <= 0)
      return error(
        502,
        'throttle_violation',
        'too many requests from this IP, more requests available in 45000 seconds',
      );
    const [page, size] = [Number(query.page ?? 1), Number(query.pagesize ?? 30)];
    if (page > 25 && !query.key && !headers.authorization)
      return error(403, 'access_denied', 'page above 25 requires access token or app key');
    const found = select(path, query);
    if (!found || !query.site || size > 100) return error(400, 'bad_parameter', 'ids, site or pagesize');
    const clock = (item) => item[query.sort === 'creation' ? 'creation_date' : 'last_activity_date'] ?? 0;
    const items = found
      .filter((item) => clock(item) >= Number(query.min ?? 0) && clock(item) <= Number(query.max ?? Infinity))
      .sort((a, b) => (clock(a) - clock(b)) * (query.order === 'asc' ? 1 : -1));
    const { backoff } = site;
    if (backoff) backoffUntil.set(method, Date.now() + backoff * 1000);
    site.backoff = 0;
    const shown = items
      .slice((page - 1) * size, page * size)
      .map((item) => (query.filter === 'withbody' ? item : { ...item, body: undefined }));
    return {
      status: 200,
      body: {
        items: shown,
        has_more: items.length > page * size,
        quota_max: 300,
        quota_remaining: --site.quota,
        ...(backoff && { backoff }),
      },
    };
  };

  const server = createServer((request, response) => {
    const url = new URL(request.url, 'http://127.0.0.1');
    const [path, query] = [url.pathname.replace('/2.3', ''), Object.fromEntries(url.searchParams)];
    if (site.requests.filter(({ time }) => time > Date.now() - 1000).length >= 30)
      site.violations.push('30 requests a second');
    site.requests.push({ path, query, headers: request.headers, time: Date.now() });
    const { status, body } = site.intercept(path, query) ?? answer(path, query, request.headers);
    response
      .writeHead(status, { 'content-encoding': 'gzip' })
      .end(gzipSync(typeof body === 'string' ? body : JSON.stringify(body)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const put = (id, time, fields) => {
    const before = site.posts.get(id);
    const owner = { user_id: 7, display_name: 'example &amp; co' };
    site.posts.set(id, {
      owner,
      score: 1,
      content_license: 'CC BY-SA 4.0',
      creation_date: time,
      ...before,
      ...(before && { last_edit_date: time }),
      last_activity_date: time,
      ...fields,
    });
  };
  return Object.assign(site, {
    url: `http://127.0.0.1:${server.address().port}/2.3`,
    ask: (id, time, text, tags = ['python']) =>
      put(id, time, { question_id: id, title: `Question ${id} &#39;here&#39;`, body: `<p>${text}</p>`, tags }),
    reply(id, question, time, text) {
      put(id, time, { answer_id: id, question_id: question, body: `<p>${text}</p>` });
      site.posts.get(question).last_activity_date = time;
    },
    close: () => server.close().closeAllConnections(),
  });
}
