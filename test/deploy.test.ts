import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { freePort } from '@/infra/services.js';
import { PACKAGE_ROOT } from '@/packages/shared/paths.js';
import { cypher, emptyNeo4j } from './support/graphs.ts';
import { bolt, folder, launch, redis, start, until } from './support/run.ts';
import { fakeSite } from './support/site.ts';

const { services } = parse(readFileSync(join(PACKAGE_ROOT, 'infra/compose.yaml'), 'utf8'), { merge: true });

test('the Compose file opens ports on loopback only, and checks the health of everything', () => {
  for (const { ports = [], healthcheck } of Object.values(services)) {
    for (const port of ports) expect(port).toMatch(/^127\.0\.0\.1:/);
    expect(healthcheck.test[0]).toBe('CMD');
  }
});

test("its commands, run as plain processes, take the site's posts into Neo4j and pass their health checks", async () => {
  await emptyNeo4j();
  const site = await fakeSite();
  site.ask(1, 1_700_000_000, 'Flask is based on Werkzeug.');
  const given = { SKG_SINCE: '2020-01-01', SKG_SCHEDULE: '* * * * * *', NEO4J_PASSWORD: process.env.NEO4J_PASSWORD };
  const running = [];
  for (const { command, environment, healthcheck } of [services.loader, services.worker, services.crawler]) {
    const port = String(await freePort());
    const here = (text) =>
      text
        .replace(/\$\{(\w+)[^}]*\}/, (_, name) => given[name] ?? '')
        .replace('redis://redis:6379', redis)
        .replace('bolt://neo4j:7687', bolt)
        .replace(/(?<=^|:)9464\b/, port);
    const env = {
      ...Object.fromEntries(Object.entries(environment).map(([name, value]) => [name, here(value)])),
      SKG_DATA: folder(),
      SKG_API_URL: site.url,
    };
    running.push({
      stage: start(command, { env }),
      check: () => launch(process.execPath, healthcheck.test.slice(2).map(here)).done,
    });
  }
  try {
    await until(async () => (await cypher("MATCH (:Entity {name: 'Flask'})-[:USES]->(e) RETURN e.name")).length > 0);
    for (const { check } of running) expect((await check()).code).toBe(0);
  } finally {
    for (const { stage } of running.reverse()) await stage.stop();
    site.close();
  }
  expect(running.map(({ stage }) => stage.code)).toEqual([0, 0, 0]);
});
