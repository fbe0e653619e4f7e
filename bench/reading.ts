import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { COOKBOOK } from '../apps/loader/reading/cookbook.ts';
import { Neo4j } from '../apps/loader/sinks/neo4j/connection.ts';
import type { Services } from '../infra/services.ts';
import { launch, MAIN, median, report, scratch, skg, timed } from './measure.ts';
import { FULL } from './recorded.ts';

/** Hubs, since they are the slowest. */
const PARAMETERS = { name: 'java', language: 'python', a: 'javascript', b: 'python' };
const parametersOf = (names: string[]) =>
  Object.fromEntries(Object.entries(PARAMETERS).filter(([name]) => names.includes(name)));

export async function queries({ env }: Services): Promise<void> {
  const data = scratch();
  cpSync(join(FULL, 'ledger.db'), join(data, 'ledger.db'));
  await skg(['load', '--data', data, '--neo4j', env.SKG_NEO4J]);
  const built = await skg(['query', 'RETURN 1', '--data', data]);
  const neo4j = await Neo4j.connect({ neo4j: env.SKG_NEO4J });
  const rows: unknown[][] = [['the first query, which builds the embedded graph', undefined, 1000 * built.seconds]];
  for (const [name, { cypher, parameters }] of Object.entries(COOKBOOK)) {
    const values = parametersOf(parameters);
    const warm = await median(() => timed(() => neo4j.run(cypher, values)), 15);
    const cold = await median(() =>
      skg([
        'query',
        '--saved',
        name,
        ...Object.entries(values).map(([key, value]) => `--param=${key}=${value}`),
        '--data',
        data,
      ]),
    );
    rows.push([name, 1000 * warm.seconds, 1000 * cold.seconds]);
  }
  await neo4j.close();
  report('cookbook, ms', ['warm Neo4j', 'skg query, embedded, from a cold start'], rows);
}

export async function commands(): Promise<void> {
  const data = ['--data', FULL];
  const calls = [
    ['--help'],
    ['extract'],
    ['explain', 'js', ...data],
    ['explain', 'Java', 'Python', ...data],
    ['status', ...data],
    ['doctor', ...data],
    ...['csv', 'graphml', 'jsonl', 'bloom'].map((format) => [
      'export',
      '--format',
      format,
      ...data,
      '--out',
      join(scratch(), 'out'),
    ]),
  ];
  const rows: unknown[][] = [];
  for (const call of calls) {
    const { seconds, megabytes } = await median(() => skg(call, 'Flask is based on Werkzeug.'));
    rows.push([`skg ${call.join(' ').split(' --data')[0]}`, 1000 * seconds, megabytes]);
  }
  const explorer = launch(process.execPath, [MAIN, 'explore', '--port', '0', ...data]);
  while (!explorer.said().includes('Ctrl-C')) await sleep(50);
  const url = /http\S+/.exec(explorer.said())![0];
  for (const path of [
    'search?q=j',
    'search?q=sql',
    'search?q=zzzq',
    'view?id=java',
    'entity?id=java',
    'view?limit=100',
    'view?limit=1000',
    'path?from=django&to=maven',
    'evidence?from=c&type=BROTHER_OF&to=c%2B%2B',
  ]) {
    rows.push([
      `explorer: ${path}`,
      1000 * (await median(() => timed(async () => (await fetch(`${url}api/${path}`)).json()), 9)).seconds,
    ]);
  }
  explorer.stop();
  await explorer.done;
  report('commands, on the whole corpus', ['ms', 'peak MB'], rows);
}
