import { InputError, messageOf } from '../errors.ts';
import { log } from '../log.ts';
import type { Broker } from './broker.ts';

/** Calls `run` at the times of a cron pattern, in UTC, and never while it is still running. */
export async function schedule(broker: Broker, pattern: string, run: () => Promise<void>): Promise<void> {
  const template = { opts: { removeOnComplete: true, removeOnFail: true } };
  const register = () => broker.queue('schedule').upsertJobScheduler('nightly', { pattern, tz: 'UTC' }, template);
  const next = await register().catch((error) =>
    Promise.reject(new InputError(`--schedule "${pattern}" is not a cron pattern: ${messageOf(error)}`)),
  );
  // The scheduler is lost with Redis's data.
  broker.client.on('ready', () => register().catch(broker.onError));
  broker.work('schedule', run, { concurrency: 1 });
  log('info', `The next run is at ${new Date(next.timestamp + next.delay).toISOString()}`);
}
