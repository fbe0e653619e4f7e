import { existsSync, rmSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { Services } from '../infra/services.ts';
import { DATA } from './corpus.ts';
import { extraction } from './extraction.ts';
import { gpu } from './gpu.ts';
import { REPEATS, SCRATCH, scratch } from './measure.ts';
import { increment, whole } from './neo4j.ts';
import { commands, queries } from './reading.ts';
import { ingestCorpus } from './recorded.ts';
import { sink } from './sink.ts';
import { stages } from './stages.ts';

// `npm run bench -- [SECTION...]`

const SECTIONS: Record<string, (services: Services) => Promise<void>> = {
  extraction,
  whole,
  commands,
  stages,
  sink,
  increment,
  queries,
  gpu,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS).filter((name) => name !== 'gpu');
const unknown = chosen.find((name) => !SECTIONS[name]);
if (unknown || !existsSync(DATA)) {
  console.error(
    unknown
      ? `There is no section "${unknown}": there are ${Object.keys(SECTIONS).join(', ')}`
      : `The corpus is not in ${DATA}: name its folder in SKG_BENCH_DATA`,
  );
  process.exit(2);
}

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}, medians of ${REPEATS}`);
const services = await Services.in(scratch());
for (const name of Object.keys(process.env)) if (/^SKG_(REDIS|NEO4J|DATA)$/.test(name)) delete process.env[name];
process.env.NEO4J_PASSWORD = services.env.NEO4J_PASSWORD;
try {
  for (const name of chosen) {
    if (!['extraction', 'gpu', 'whole'].includes(name)) await ingestCorpus();
    if (!['extraction', 'gpu', 'commands', 'sink'].includes(name))
      await Promise.all([services.start('redis'), services.start('neo4j')]);
    await SECTIONS[name]!(services);
  }
} finally {
  await Promise.all([services.stop('redis', 'SIGKILL'), services.stop('neo4j', 'SIGKILL')]);
  rmSync(SCRATCH, { recursive: true, force: true });
}
