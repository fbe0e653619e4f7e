import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { UnrecoverableError } from 'bullmq';
import { firstIssue, InputError, messageOf, ServiceError } from '../errors.ts';
import { type Ask, askOf, type LoaderApi, type Receipt, type Transport } from '../loader-api.ts';
import { log } from '../log.ts';
import { FactBatch, PostBatch } from '../messages.ts';
import { BATCH_JOB, type Broker } from './broker.ts';
import type { ExtractStage, LoadStage } from './local.ts';

/** About 15 MB of posts: what one crawler can put into Redis. */
const WINDOW = 128;
const POLL_MS = 100;
const CHECK_MS = 1000;
const PATIENCE_MS = 10_000;

type Answer = { value: unknown } | { error: string };

function parse<T>(
  schema: { safeParse(data: unknown): { data?: T; error?: Parameters<typeof firstIssue>[0] } },
  data: unknown,
): T {
  const result = schema.safeParse(data);
  if (result.error) throw new UnrecoverableError(`not a batch of this version of skg: ${firstIssue(result.error)}`);
  return result.data!;
}

/** The worker's name is its model, so that `skg status` can show workers that differ. */
export function serveExtractor(broker: Broker, extractor: ExtractStage, model: string): void {
  broker.work(
    'extract',
    async (job) => {
      const facts = await extractor.extract(parse(PostBatch, job.data));
      await broker.queue('load').add('facts', facts, { ...BATCH_JOB, jobId: job.id });
    },
    { concurrency: 2 * extractor.threads, name: model },
  );
}

/** Two ledgers on one queue would each get half of the posts, so a second is refused. */
export async function serveLoader(broker: Broker, loader: LoadStage, ledger: string): Promise<void> {
  if ((await broker.workersOf('load')).some((name) => name !== ledger)) {
    throw new InputError(
      `a loader with other data is already on ${broker.address}: stop it, or give this pipeline its own --queue-prefix`,
    );
  }
  const ask = askOf(loader);
  const loading = broker.work('load', async (job) => void loader.load(parse(FactBatch, job.data)), {
    name: ledger,
    concurrency: 4,
  });
  const answering = broker.work(
    'ask',
    async ({ name, data }) => {
      const answer: Answer = await ask(name as keyof LoaderApi, data.ask).then(
        (value) => ({ value }),
        (error) => ({ error: messageOf(error) }),
      );
      await broker.client.publish(data.replyTo, JSON.stringify([data.id, answer]));
    },
    { concurrency: 16 },
  );
  await Promise.all([loading.waitUntilReady(), answering.waitUntilReady()]);
}

/** Asks through the `ask` queue and hears back on a channel. A question that Redis lost is asked again. */
async function remoteAsk(broker: Broker): Promise<Ask> {
  const replyTo = `${broker.prefix}:answers:${randomUUID()}`;
  const waiting = new Map<string, (answer: Answer) => void>();
  const listener = broker.client.duplicate().on('error', broker.onError);
  broker.client.once('end', () => listener.disconnect());
  listener.on('message', (_channel, message) => {
    const [id, answer] = JSON.parse(message) as [string, Answer];
    waiting.get(id)?.(answer);
  });
  await listener.subscribe(replyTo);
  const warn = reminder(broker, 'load', 'no loader is running: start one with `skg load`');

  return (async (question, ask) => {
    const id = randomUUID();
    let answer: Answer | undefined;
    while (!answer) {
      if (broker.closed) throw new ServiceError('the queue is closed');
      const heard = new Promise<Answer | undefined>((resolve) => {
        const timer = setTimeout(() => resolve(undefined), CHECK_MS);
        waiting.set(id, (value) => {
          clearTimeout(timer);
          resolve(value);
        });
      });
      // BullMQ drops an id that it still holds, so this adds the job only if it is gone.
      await broker
        .queue('ask')
        .add(question, { id, ask, replyTo }, { jobId: id, removeOnComplete: true, removeOnFail: true });
      answer = await heard;
      if (!answer) await warn();
    }
    waiting.delete(id);
    if ('error' in answer) throw new ServiceError(`the loader failed: ${answer.error}`);
    return answer.value;
  }) as Ask;
}

/** Says, at most now and then, that a queue has no worker. */
function reminder(broker: Broker, queue: 'extract' | 'load', message: string): () => Promise<void> {
  let next = Date.now() + PATIENCE_MS / 3;
  return async () => {
    if (Date.now() < next) return;
    next = Date.now() + PATIENCE_MS;
    if ((await broker.workersOf(queue)).length === 0) log('warn', `waiting, because ${message}`);
  };
}

interface Delivery {
  run: string;
  sequence: number;
  jobId: string;
  resolve(receipt: Receipt | undefined): void;
  reject(error: unknown): void;
}

/** Carries batches through BullMQ. A batch is lost if neither queue holds it and it has no receipt. */
export async function redisTransport(broker: Broker): Promise<Transport> {
  const ask = await remoteAsk(broker);
  const pending = new Set<Delivery>();
  const warn = reminder(broker, 'extract', 'no worker is running: start one with `skg worker`');
  let watching = false;

  /** Looks along the batch's own way, so that one which moves on meanwhile is not missed. */
  const whereabouts = async ({ jobId }: Delivery): Promise<'held' | 'gone' | Error> => {
    for (const queue of [broker.queue('extract'), broker.queue('load')]) {
      const state = await queue.getJobState(jobId);
      if (state === 'failed')
        return new ServiceError(
          `a batch keeps failing in the ${queue.name} stage: ${(await queue.getJob(jobId))?.failedReason}`,
        );
      if (state !== 'unknown') return 'held';
    }
    return 'gone';
  };

  const watch = async (): Promise<void> => {
    for (let checked = Date.now(); pending.size > 0; ) {
      await sleep(POLL_MS);
      const { run } = [...pending][0]!;
      const deliveries = [...pending].filter((delivery) => delivery.run === run);
      const due = Date.now() - checked > CHECK_MS;
      const places = due ? await Promise.all(deliveries.map(whereabouts)) : [];
      const receipts = await ask('receipts', { run, sequences: deliveries.map(({ sequence }) => sequence) });
      deliveries.forEach((delivery, at) => {
        const receipt = receipts.find(({ sequence }) => sequence === delivery.sequence);
        const place = places[at] ?? 'held';
        if (!receipt && place === 'held') return;
        pending.delete(delivery);
        if (!receipt && place instanceof Error) delivery.reject(place);
        else delivery.resolve(receipt);
      });
      if (due) checked = Date.now();
      if (due && receipts.length === 0) await warn();
    }
    watching = false;
  };

  return {
    ask,
    window: WINDOW,
    async deliver(batch, attempt) {
      const { run, sequence } = batch;
      const jobId = `${run}-${sequence}-${attempt}`;
      await broker.queue('extract').add('posts', batch, { ...BATCH_JOB, jobId });
      return new Promise((resolve, reject) => {
        pending.add({ run, sequence, jobId, resolve, reject });
        if (watching) return;
        watching = true;
        watch().catch((error) => {
          watching = false;
          for (const delivery of pending) delivery.reject(error);
          pending.clear();
        });
      });
    },
  };
}
