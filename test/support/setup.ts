import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Services } from '../../dist/infra/services.js';

/** Starts the tests' own Redis and Neo4j, apart from any that `npm run services` runs. */
export default async function setup({ provide }) {
  for (const name of Object.keys(process.env))
    if (/^(SKG_(?!PYTHON|NEO4J_VERSION|FAULT)|NEO4J_)/.test(name)) delete process.env[name];
  const root = mkdtempSync(join(tmpdir(), 'skg-test-'));
  const services = await Services.in(join(root, 'services'));
  const stop = async () => {
    await Promise.all([services.stop('redis', 'SIGKILL'), services.stop('neo4j', 'SIGKILL')]);
    rmSync(root, { recursive: true, force: true });
  };
  process.once('SIGINT', stop);
  await services.start('redis');
  await services.start('neo4j').catch((error) => services.stop('redis').then(() => Promise.reject(error)));
  mkdirSync(join(root, 'scratch'));
  provide('root', root);
  return stop;
}
