import { accessSync, constants, existsSync, statfsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { messageOf } from '#shared/errors';
import { redact } from '#shared/log';
import { Extractor } from '../../extractor/extractor.ts';
import { Ledger } from '../../loader/ledger/ledger.ts';
import type { StageOptions } from '../pipeline.ts';
import { print, printJson } from '../print.ts';

type Options = StageOptions & { data: string; json?: boolean };

/** A check says what it found or throws. `mend` is the advice for an error that carries none of its own. */
interface Check {
  run(options: Options): Promise<string>;
  mend: string;
}

class Fault extends Error {
  constructor(
    message: string,
    readonly mend: string,
  ) {
    super(message);
  }
}

const LEAST_FREE_BYTES = 500e6;
const olderThan = (version: string, least: string): boolean =>
  version.localeCompare(least, 'en', { numeric: true }) < 0;

async function tryModel(options: Options): Promise<Extractor> {
  const extractor = await Extractor.open({ ...options, threads: 1 });
  await extractor.predict([{ text: 'Flask is based on Werkzeug.', code: [] }]).finally(() => extractor.close());
  return extractor;
}

const CHECKS: Record<string, Check> = {
  data: {
    mend: 'name a folder that this user can write to with --data',
    async run({ data }) {
      let folder = resolve(data);
      while (!existsSync(folder)) folder = dirname(folder);
      accessSync(folder, constants.W_OK);
      const { bavail, bsize } = statfsSync(folder);
      const free = `${((bavail * bsize) / 1e9).toFixed(1)} GB free`;
      if (bavail * bsize < LEAST_FREE_BYTES) throw new Fault(`${data} has only ${free}`, 'free some space');
      if (!Ledger.exists(data)) return `no ledger in ${data} yet, ${free}`;
      Ledger.read(data).close();
      return `the ledger in ${data} opens, ${free}`;
    },
  },
  model: {
    mend: 'give --model a folder that `skg train` wrote, or install skg again',
    run: async (options) => `${(await tryModel({ ...options, device: 'cpu' })).description.id} runs`,
  },
  device: {
    mend: 'use --device cpu. CUDA needs an NVIDIA driver, CUDA, cuDNN, and skg installed with ONNXRUNTIME_NODE_INSTALL=cuda12; WebGPU needs a Vulkan driver',
    run: async (options) => `the model runs on ${(await tryModel({ ...options, model: undefined })).provider}`,
  },
  redis: {
    mend: 'start Redis (in a checkout: npm run services -- start), or correct --redis',
    async run(options) {
      if (!options.redis) return 'not used';
      const broker = await (await import('#shared/queue/broker')).Broker.connect({ ...options, redis: options.redis });
      const info = await broker.client.info().finally(() => broker.close());
      const field = (name: string): string => new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1] ?? 'unknown';
      if (olderThan(field('redis_version'), '5'))
        throw new Fault(`Redis ${field('redis_version')} is too old`, 'upgrade to 6.2 or later');
      if (field('maxmemory_policy') !== 'noeviction')
        throw new Fault(
          `its eviction policy is ${field('maxmemory_policy')}, so it may drop jobs`,
          'set `maxmemory-policy noeviction`',
        );
      return `${field('redis_version')} at ${broker.address}, noeviction`;
    },
  },
  neo4j: {
    mend: 'start Neo4j (in a checkout: npm run services -- start), or correct --neo4j, NEO4J_USERNAME and NEO4J_PASSWORD',
    async run(options) {
      if (!options.neo4j) return 'not used: queries go to the embedded graph';
      const neo4j = await (await import('../../loader/sinks/neo4j/connection.ts')).Neo4j.connect({
        ...options,
        neo4j: options.neo4j,
      });
      try {
        const version = (await neo4j.driver.getServerInfo()).agent?.split('/')[1] ?? '';
        if (olderThan(version, '5.26')) throw new Fault(`Neo4j ${version} is too old`, 'upgrade to 5.26 or later');
        const state = await (await import('../../loader/sinks/neo4j/sink.ts')).readState(neo4j);
        return `${version} at ${neo4j.address}, ${state ? `holding diff ${state.diff} of ledger ${state.ledger}` : 'with no graph of ours yet'}`;
      } finally {
        await neo4j.close();
      }
    },
  },
};

export async function doctor(options: Options): Promise<void> {
  const results = [];
  for (const [check, { run, mend }] of Object.entries(CHECKS)) {
    results.push(
      await run(options).then(
        (found) => ({ check, ok: true, found, mend: undefined }),
        (error) => ({
          check,
          ok: false,
          found: redact(messageOf(error)),
          mend: error instanceof Fault ? error.mend : mend,
        }),
      ),
    );
  }
  if (options.json) printJson(results);
  else
    print(
      results
        .map(
          ({ check, ok, found, mend }) =>
            `${ok ? 'ok  ' : 'FAIL'}  ${check.padEnd(6)}  ${found}${mend ? `\n${' '.repeat(14)}To mend it: ${mend}` : ''}`,
        )
        .join('\n'),
    );
  if (results.some(({ ok }) => !ok)) process.exitCode = 1;
}
