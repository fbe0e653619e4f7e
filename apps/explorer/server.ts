import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { serve } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { codeOf, InputError, messageOf, ServiceError } from '#shared/errors';
import type { EdgeFilter, GraphReader } from '#shared/graph';
import { PACKAGE_ROOT } from '#shared/paths';
import type { SentenceRecord } from '#shared/sentence';

const PAGE = {
  '/': ['index.html', 'text/html'],
  '/main.js': ['main.js', 'text/javascript'],
  '/style.css': ['style.css', 'text/css'],
} as const;
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;
const MOST_NODES = 2000;
const MOST_EXPANDED = 50;
const PASTED_BYTES = 20_000;

function limitOf(c: Context, usual: number): number {
  const limit = Number(c.req.query('limit') ?? usual);
  if (!Number.isInteger(limit) || limit < 1 || limit > MOST_NODES)
    throw new InputError(`limit must be from 1 to ${MOST_NODES}`);
  return limit;
}

function filterOf(c: Context): EdgeFilter {
  const { types, relations, support } = c.req.query();
  return { types: types?.split(','), relations: relations?.split(','), minSupport: Number(support) || 1 };
}

function createApp(reader: GraphReader, extract: (text: string) => Promise<SentenceRecord[]>): Hono {
  const app = new Hono();
  const text = (c: Context, name: string): string => c.req.query(name) ?? '';
  // A page elsewhere must not read the graph: neither from its own origin, nor by pointing its name at this machine.
  app.use(async (c, next) => {
    const { host = '', origin } = c.req.header();
    const foreign = origin
      ? origin !== `http://${host}`
      : c.req.path.startsWith('/api/') && /^(cross|same)-site$/.test(c.req.header('sec-fetch-site') ?? '');
    return !LOOPBACK.test(host) || foreign
      ? c.json({ error: 'only this page, on this machine, may ask' }, 403)
      : next();
  });
  app.use(
    secureHeaders({
      strictTransportSecurity: false,
      contentSecurityPolicy: {
        defaultSrc: ["'self'"],
        imgSrc: ["'self'", 'data:'],
        baseUri: ["'none'"],
        frameAncestors: ["'none'"],
      },
    }),
  );
  app.onError((error, c) => c.json({ error: messageOf(error) }, error instanceof InputError ? 400 : 500));

  for (const [path, [file, type]] of Object.entries(PAGE)) {
    const content = readFileSync(join(PACKAGE_ROOT, 'dist/page', file), 'utf8');
    app.get(path, (c) => c.body(content, 200, { 'content-type': `${type}; charset=utf-8` }));
  }
  app.get('/api/search', (c) => c.json(reader.search(text(c, 'q').slice(0, 200), limitOf(c, 10))));
  app.get('/api/view', (c) => {
    const ids = c.req.queries('id') ?? [];
    if (ids.length > MOST_EXPANDED) throw new InputError(`a view can expand ${MOST_EXPANDED} entities`);
    return c.json(reader.view(ids, limitOf(c, 20), filterOf(c)));
  });
  app.get('/api/path', (c) => c.json(reader.path(text(c, 'from'), text(c, 'to'), filterOf(c))));
  app.get('/api/entity', (c) => {
    const entity = reader.entity(text(c, 'id'));
    if (!entity) return c.json({ error: 'the graph has no such entity' }, 404);
    return c.json({
      entity,
      aliases: reader.aliases(entity.id),
      ...reader.edgesOf(entity.id, limitOf(c, 40), filterOf(c)),
    });
  });
  app.get('/api/evidence', (c) =>
    c.json(
      reader.evidence({ from: text(c, 'from'), type: text(c, 'type') as never, to: text(c, 'to') }, limitOf(c, 5)),
    ),
  );
  const tooLong = (c: Context): Response =>
    c.json({ error: `paste at most ${PASTED_BYTES} bytes; skg extract takes more` }, 413);
  app.post('/api/extract', bodyLimit({ maxSize: PASTED_BYTES, onError: tooLong }), async (c) =>
    c.json(await extract(await c.req.text())),
  );
  return app;
}

/** The explorer's page and its read-only API, on loopback. */
export async function serveExplorer(
  reader: GraphReader,
  extract: (text: string) => Promise<SentenceRecord[]>,
  port: number,
): Promise<{ url: string; close(): void }> {
  const server = serve({ fetch: createApp(reader, extract).fetch, hostname: '127.0.0.1', port }) as Server;
  await once(server, 'listening').catch((error) => {
    throw new ServiceError(
      `cannot serve on port ${port}: ${codeOf(error) === 'EADDRINUSE' ? 'it is in use; choose another with --port' : messageOf(error)}`,
    );
  });
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    close: () => server.close().closeAllConnections(),
  };
}
