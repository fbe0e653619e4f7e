import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { seeded } from '@/apps/extractor/training/random.js';
import { contents, emptyNeo4j } from './support/graphs.ts';
import { bolt, file, folder, json, launch, lines, MAIN, manyPosts, queue, services, start } from './support/run.ts';

// The long form: SKG_FAULTS=30 SKG_FAULT_SEEDS=1,2,3 npm test -- faults
const FAULTS = Number(process.env.SKG_FAULTS ?? 5);
const SEEDS = (process.env.SKG_FAULT_SEEDS ?? '1').split(',').map(Number);
const KINDS = ['worker', 'load', 'redis', 'crawl', 'neo4j'];

/** Night n brings new posts, and edits and deletes some of the night before's. */
function night(n) {
  const updated = new Date(Date.UTC(2025, 0, n + 1)).toISOString();
  const earlier = n > 0 ? manyPosts(20, n * 300 - 100) : [];
  const changes = earlier.map((post, at) =>
    at % 2 ? { ...post, updated, deleted: true } : { ...post, updated, body: `<p>Gadget${n} is built on Redis.</p>` },
  );
  return file('night.jsonl', lines([...manyPosts(300, n * 300 + 1), ...changes]));
}

async function undisturbed(files) {
  const data = folder();
  await json(['ingest', ...files, '--data', data]);
  return contents({ data });
}

test.each(SEEDS)(
  `after ${FAULTS} kills and restarts, Neo4j holds the graph of an undisturbed run (seed %i)`,
  { timeout: 120_000 + FAULTS * 30_000 },
  async (seed) => {
    await emptyNeo4j();
    const [random, flags, data, nights] = [seeded(seed), queue(), folder(), [night(0)]];
    const commands = {
      load: () => ['load', '--data', data, '--neo4j', bolt, '--publish-seconds', '1', ...flags],
      worker: () => ['worker', '--threads', '1', ...flags],
      crawl: () => ['crawl', nights.at(-1), ...flags],
    };
    const running = {};
    let supervising = true;
    // As a supervisor would: whatever ends is started again, and the crawler moves on only after a clean exit.
    const supervisors = Object.entries(commands).map(async ([name, command]) => {
      while (supervising) {
        running[name] = start(command());
        const { code } = await running[name].done;
        if (name === 'crawl' && code === 0 && supervising) nights.push(night(nights.length));
        if (code === 1) await sleep(500);
      }
    });
    try {
      for (let fault = 0; fault < FAULTS; fault++) {
        await sleep(1000 + random() * 2500);
        const kind = KINDS[fault < KINDS.length ? fault : Math.floor(random() * KINDS.length)];
        if (kind in commands) await running[kind].stop('SIGKILL');
        else await services.stop(kind, 'SIGKILL').then(() => services.start(kind));
      }
      // The final run is of the last night alone: whatever an earlier one reported as done must be there.
      const last = nights.length;
      while (nights.length === last) await sleep(20);
    } finally {
      supervising = false;
      await running.crawl.done;
      await Promise.all([running.load.stop(), running.worker.stop(), ...supervisors]);
    }
    expect(running.crawl.code, running.crawl.err).toBe(0);
    expect(await contents({ neo4j: bolt })).toEqual(await undisturbed(nights));
  },
);

test.each(SEEDS)(
  'the embedded mode survives SIGKILL and a full disk (seed %i)',
  { timeout: 120_000 + FAULTS * 10_000 },
  async (seed) => {
    const [random, data, nights] = [seeded(seed), folder(), [0, 1, 2].map(night)];
    const ingest = ['ingest', ...nights, '--data', data];
    // A limit on file size fails writes as a full disk does, and needs no root.
    const full = await launch('sh', ['-c', 'ulimit -f 900; exec "$@"', 'sh', process.execPath, MAIN, ...ingest]).done;
    expect(full).toMatchObject({
      code: 1,
      err: expect.stringMatching(/cannot write the ledger.*What was stored before is safe/),
    });
    for (let fault = 0; fault < FAULTS; fault++) {
      const running = start(ingest);
      await Promise.race([sleep(300 + random() * 1500), running.done]);
      await running.stop('SIGKILL');
    }
    await json(ingest);
    expect(await contents({ data })).toEqual(await undisturbed(nights));
  },
);
