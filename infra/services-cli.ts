import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '#shared/errors';
import { log } from '#shared/log';
import { PACKAGE_ROOT } from '#shared/paths';
import { Services } from './services.ts';

const folder = join(PACKAGE_ROOT, '.services');
const [command] = process.argv.slice(2);

try {
  if (command === 'start') {
    const services = await Services.in(folder);
    await services.start('redis');
    await services.start('neo4j');
    writeFileSync(
      join(folder, 'env'),
      Object.entries(services.env)
        .map(([name, value]) => `${name}=${value}\n`)
        .join(''),
      { mode: 0o600 },
    );
    console.log(
      `Redis is on ${services.env.SKG_REDIS} and Neo4j on ${services.env.SKG_NEO4J}. To use them:\n  set -a; . .services/env; set +a`,
    );
  } else if (command === 'stop') {
    const services = existsSync(folder) ? await Services.in(folder) : undefined;
    await Promise.all([services?.stop('redis'), services?.stop('neo4j')]);
    rmSync(join(folder, 'env'), { force: true });
    console.log("Stopped. Neo4j's data stays in .services.");
  } else {
    log('error', 'usage: npm run services -- start|stop');
    process.exitCode = 2;
  }
} catch (error) {
  log('error', messageOf(error));
  process.exitCode = 1;
}
