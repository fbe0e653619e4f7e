import { fork } from 'node:child_process';
import { rmSync } from 'node:fs';
import { InputError, ServiceError } from '#shared/errors';
import { Ledger } from '../../ledger/ledger.ts';
import { type Query, READ_ONLY, type Rows, tooSlow } from '../query.ts';
import type { Message } from './child.ts';
import { currentSnapshot } from './snapshot.ts';

/** Grafeo's code for a write in a read-only transaction. */
const WRITE_REFUSED = 'GRAFEO-T003';

export async function queryEmbedded(data: string, query: Query): Promise<Rows> {
  const ledger = Ledger.read(data);
  const snapshot = await currentSnapshot(ledger).finally(() => ledger.close());
  const child = fork(new URL('./child.js', import.meta.url), [snapshot], {
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    execArgv: [],
  });
  let timer: NodeJS.Timeout | undefined;
  return new Promise<Rows>((resolve, reject) => {
    child.on('error', reject).on('exit', () => {
      if (timer)
        return reject(
          new ServiceError('the embedded graph stopped in mid-query, probably for lack of memory: narrow the query'),
        );
      rmSync(snapshot, { force: true });
      reject(
        new ServiceError(
          `the embedded graph ${snapshot} could not be opened and was removed: query again to rebuild it`,
        ),
      );
    });
    child.on('message', (message: Message) => {
      if (message === 'opened') {
        timer = setTimeout(() => reject(tooSlow(query.timeoutSeconds)), query.timeoutSeconds * 1000);
        child.send(query);
      } else if ('error' in message)
        reject(
          new InputError(
            message.error.includes(WRITE_REFUSED) ? READ_ONLY : `the query is wrong: ${message.error.split('\n')[0]}`,
          ),
        );
      else resolve(message);
    });
  }).finally(() => {
    clearTimeout(timer);
    child.removeAllListeners('exit').kill('SIGKILL');
  });
}
