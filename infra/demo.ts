import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '#shared/paths';

// `npm start`: the example, in a data folder of its own so that it never mixes with real posts.

const DATA = '.skg/example';
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('SKG_')));

function skg(...args: string[]): string {
  const { status, stdout } = spawnSync(
    process.execPath,
    [join(PACKAGE_ROOT, 'dist/apps/cli/main.js'), ...args, '--data', DATA],
    { cwd: PACKAGE_ROOT, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] },
  );
  if (status !== 0) process.exit(status ?? 1);
  return stdout;
}

console.log('Ingesting examples/posts.jsonl: invented posts, which link to no real one.\n');
console.log(skg('ingest', 'examples/posts.jsonl', '--site', 'example.com').split('\n\n')[0]);
console.log(`\nThe best facts found:\n`);
console.log(
  skg(
    'query',
    `MATCH (a:Entity)-[r:USES|INCLUDES|BROTHER_OF|RELATED_TO]->(b:Entity)
     RETURN a.name + ' ' + type(r) + ' ' + b.name AS fact, r.support AS posts, r.evidence[0] AS evidence
     ORDER BY r.support DESC, r.confidence DESC, fact LIMIT 12`,
  ),
);
console.log(`Try next:
  npx skg explore --data ${DATA}
  npx skg explain js --data ${DATA}
  npx skg query --saved peers --param name=Django --data ${DATA}
  echo "Starling is an ActionScript 3 library." | npx skg extract
  npx skg nightly --since ${new Date(Date.now() - 7 * 86_400_000).toISOString().slice(0, 10)} --tags rust     # real posts, into .skg`);
