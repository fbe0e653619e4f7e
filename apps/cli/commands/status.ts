import type { LedgerStatus } from '#shared/loader-api';
import type { BrokerOptions } from '#shared/queue/broker';
import { Ledger } from '../../loader/ledger/ledger.ts';
import { statusOf } from '../../loader/ledger/runs.ts';
import { count, counted, describeRun, print, printJson } from '../print.ts';

interface QueueStatus {
  queues: Record<string, Record<string, number>>;
  /** How many workers run each model. */
  workers: Record<string, number>;
  loaders: number;
}

const FAILURES_SHOWN = 20;

function localStatus(data: string): LedgerStatus {
  const ledger = Ledger.read(data);
  try {
    return statusOf(ledger);
  } finally {
    ledger.close();
  }
}

/** A ledger on another machine is asked for through its loader. */
async function statusThroughRedis(
  options: BrokerOptions & { data: string },
): Promise<Partial<LedgerStatus> & QueueStatus> {
  const { Broker, QUEUES } = await import('#shared/queue/broker');
  const broker = await Broker.connect(options);
  try {
    const status: QueueStatus = { queues: {}, workers: {}, loaders: (await broker.workersOf('load')).length };
    for (const name of QUEUES)
      status.queues[name] = await broker.queue(name).getJobCounts('waiting', 'active', 'delayed', 'failed');
    for (const model of await broker.workersOf('extract')) status.workers[model] = (status.workers[model] ?? 0) + 1;
    if (Ledger.exists(options.data)) return { ...localStatus(options.data), ...status };
    if (status.loaders === 0) return status;
    const { ask } = await (await import('#shared/queue/redis')).redisTransport(broker);
    return { ...(await ask('status', {})), ...status };
  } finally {
    await broker.close();
  }
}

function describeCursor(source: string, cursor: string): string {
  const at = cursor.startsWith('{') ? new Date(JSON.parse(cursor).at * 1000).toISOString() : `row ${cursor}`;
  return `  ${source}: ${at}`;
}

export async function status(options: Partial<BrokerOptions> & { data: string; json?: boolean }): Promise<void> {
  const { redis } = options;
  const found: Partial<LedgerStatus & QueueStatus> = redis
    ? await statusThroughRedis({ ...options, redis })
    : localStatus(options.data);
  if (options.json) return printJson(found);
  const { queues, workers = {}, cursors = {}, failures = [], failed = 0, lastRun } = found;
  const lines = [
    found.ledger
      ? `Ledger: ${counted(found.posts!, 'post')}, ${counted(found.entities!, 'entity', 'entities')}, ${counted(found.relations!, 'edge')}`
      : 'Ledger: none here, and no loader is running',
  ];
  if (queues) {
    lines.push(
      ...Object.entries(queues).map(
        ([name, jobs]) =>
          `Queue ${name}: ${Object.entries(jobs)
            .map(([state, n]) => `${n} ${state}`)
            .join(', ')}`,
      ),
    );
    lines.push(
      `Loaders: ${found.loaders}`,
      `Workers: ${
        Object.entries(workers)
          .map(([model, n]) => `${n} with model ${model}`)
          .join(', ') || 0
      }`,
    );
    if (Object.keys(workers).length > 1) lines.push('Workers have different models: give them all the same --model.');
  }
  if (Object.keys(cursors).length > 0)
    lines.push('', 'Cursors:', ...Object.entries(cursors).map(([source, cursor]) => describeCursor(source, cursor)));
  if (failed > 0)
    lines.push(
      '',
      `${count(failed)} set aside (\`skg retry\` runs posts again; an unreadable row needs its file mended):`,
      ...failures.slice(0, FAILURES_SHOWN).map(({ where, reason }) => `  ${where}: ${reason}`),
    );
  if (lastRun) lines.push('', `Last run, ${lastRun.started}:`, describeRun(lastRun));
  print(lines.join('\n'));
}
