import { randomUUID } from 'node:crypto';
import { type JobsOptions, type Processor, Queue, Worker, type WorkerOptions } from 'bullmq';
import { Redis } from 'ioredis';
import { InputError, messageOf, ServiceError } from '../errors.ts';
import { log, redact } from '../log.ts';

export const QUEUES = ['extract', 'load', 'ask'] as const;
export type QueueName = (typeof QUEUES)[number] | 'schedule';

/** The ledger's receipts are the record of work, so Redis keeps next to nothing that has finished. */
export const BATCH_JOB: JobsOptions = {
  attempts: 3,
  backoff: { type: 'exponential', delay: 500 },
  removeOnComplete: true,
  removeOnFail: { count: 50, age: 3600 },
  stackTraceLimit: 1,
};

export interface BrokerOptions {
  redis: string;
  /** Keeps apart several pipelines that share a Redis. */
  queuePrefix?: string;
  /** How long the work of a process that died stays its own. */
  lockSeconds?: number;
}

/** One process's connection to Redis, and the queues and workers that it has opened. */
export class Broker {
  readonly prefix: string;
  readonly lockMs: number;
  readonly address: string;
  readonly #queues = new Map<QueueName, Queue>();
  readonly #workers: Worker[] = [];
  #closing: Promise<void> | undefined;

  /** The first connection must succeed. After it, a Redis that went away is waited for. */
  static async connect(options: BrokerOptions): Promise<Broker> {
    if (!/^rediss?:\/\//.test(options.redis) || !URL.canParse(options.redis))
      throw new InputError('--redis must be a URL such as redis://127.0.0.1:6379');
    let connected = false;
    let cause: unknown;
    const client = new Redis(options.redis, {
      lazyConnect: true,
      connectTimeout: 5000,
      maxRetriesPerRequest: null,
      retryStrategy: (times) => (connected ? Math.min(times * 100, 2000) : null),
    });
    client.on('error', (error) => (cause = error));
    const deadline = setTimeout(() => {
      cause = new Error('it does not answer');
      client.disconnect();
    }, 10_000);
    try {
      await client.connect();
      await client.ping();
    } catch (error) {
      client.disconnect();
      throw new ServiceError(`cannot reach Redis at ${redact(options.redis)}: ${messageOf(cause ?? error)}`);
    } finally {
      clearTimeout(deadline);
    }
    connected = true;
    return new Broker(client, options);
  }

  private constructor(
    readonly client: Redis,
    { redis, queuePrefix = 'skg', lockSeconds = 15 }: BrokerOptions,
  ) {
    [this.prefix, this.lockMs, this.address] = [queuePrefix, lockSeconds * 1000, redact(redis)];
    let up = true;
    client.setMaxListeners(0);
    client.on('reconnecting', () => {
      if (up) log('warn', `lost Redis at ${this.address}; waiting for it`);
      up = false;
    });
    client.on('ready', () => {
      up = true;
      log('info', 'Redis is back');
    });
  }

  get closed(): boolean {
    return this.#closing !== undefined;
  }

  /** While Redis is away every queue and worker errs; that it was lost is logged once, above. A lost lock only repeats a job. */
  readonly onError = (error: Error): void => {
    if (this.client.status === 'ready' && !this.closed && !/ECONN|EPIPE|(Missing|renew) lock/.test(messageOf(error)))
      log('warn', `queue: ${messageOf(error)}`);
  };

  queue(name: QueueName): Queue {
    let queue = this.#queues.get(name);
    if (!queue) {
      queue = new Queue(name, { connection: this.client, prefix: this.prefix, streams: { events: { maxLen: 100 } } });
      this.#queues.set(name, queue.on('error', this.onError));
    }
    return queue;
  }

  work(name: QueueName, processor: Processor, options: Partial<WorkerOptions> = {}): Worker {
    const settings = {
      connection: this.client,
      prefix: this.prefix,
      lockDuration: this.lockMs,
      stalledInterval: this.lockMs / 2,
      maxStalledCount: 10,
    };
    const worker = new Worker(name, processor, { ...settings, ...options });
    worker
      .on('error', this.onError)
      .on('failed', (job, error) => log('warn', `${name} job ${job?.id} failed: ${messageOf(error)}`));
    this.#workers.push(worker);
    return worker;
  }

  /** The names under which workers of a queue are connected now. */
  async workersOf(name: QueueName): Promise<string[]> {
    const database = String(this.client.options.db ?? 0);
    const clients = await this.queue(name).getWorkers();
    return clients.filter(({ db }) => db === database).map(({ rawname }) => rawname?.split(':w:')[1] ?? '');
  }

  /** Runs `work` as the only holder of a name. A holder that was killed loses it within `lockMs`. */
  async exclusively<T>(name: string, work: () => Promise<T>): Promise<T> {
    const [key, token] = [`${this.prefix}:lock:${name}`, randomUUID()];
    const mine = "local held = redis.call('get', KEYS[1]) if held and held ~= ARGV[1] then return 0 end";
    const hold = (): Promise<unknown> =>
      this.client.eval(
        `${mine} redis.call('set', KEYS[1], ARGV[1], 'px', ARGV[2]) return 1`,
        1,
        key,
        token,
        this.lockMs,
      );
    // A lock whose time goes up again has a living holder.
    for (let left = Infinity; !(await hold()); await new Promise((resolve) => setTimeout(resolve, 200))) {
      const now = await this.client.pttl(key);
      if (now > left) throw new ServiceError(`another ${name} run is still going`);
      left = now;
    }
    const renewing = setInterval(() => hold().catch(this.onError), this.lockMs / 5);
    try {
      return await work();
    } finally {
      clearInterval(renewing);
      await this.client.eval(`${mine} return redis.call('del', KEYS[1])`, 1, key, token);
    }
  }

  /** Lets running jobs finish, unless Redis is away. */
  close(): Promise<void> {
    this.#closing ??= (async () => {
      const away = this.client.status !== 'ready';
      if (away) this.client.disconnect();
      await Promise.allSettled(this.#workers.map((worker) => worker.close(away)));
      await Promise.allSettled([...this.#queues.values()].map((queue) => queue.close()));
      this.client.disconnect();
    })();
    return this.#closing;
  }
}
