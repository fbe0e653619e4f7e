import { log } from '#shared/log';

/** Aborts on SIGTERM or SIGINT. Work then has `seconds` to finish; at the deadline or a second signal the process ends. */
export function stopSignal(seconds: number): AbortSignal {
  const controller = new AbortController();
  // Not process.exit(), which waits for threads inside the model. Nothing is lost: work without a receipt is sent again.
  const end = (why: string): void => {
    log('warn', why);
    process.kill(process.pid, 'SIGKILL');
  };
  for (const signal of ['SIGTERM', 'SIGINT']) {
    process.on(signal, () => {
      if (controller.signal.aborted) return end('stopping at once');
      log('info', `Stopping: running work has ${seconds} s to finish`);
      setTimeout(end, seconds * 1000, `work was still running after ${seconds} s; the next run does it again`).unref();
      controller.abort();
    });
  }
  return controller.signal;
}

export function stopped(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener('abort', () => resolve())));
}
