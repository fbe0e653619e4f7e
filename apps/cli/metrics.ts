import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { InputError, messageOf, ServiceError } from '#shared/errors';
import { OUTCOMES } from '#shared/loader-api';
import { log } from '#shared/log';
import { QUEUES } from '#shared/queue/broker';
import type { Stages } from './pipeline.ts';

function instrument(stages: Stages): Registry {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const sentences = new Counter({ name: 'skg_sentences_total', help: 'Sentences extracted', registers });
  const seconds = new Histogram({
    name: 'skg_batch_seconds',
    help: 'Time for one batch',
    labelNames: ['stage'],
    registers,
  });
  const posts = new Counter({
    name: 'skg_posts_total',
    help: 'Posts loaded, by what became of them',
    labelNames: ['outcome'],
    registers,
  });
  new Gauge({
    name: 'skg_queue_jobs',
    help: 'Jobs waiting or running',
    labelNames: ['queue'],
    registers,
    async collect() {
      const { broker } = stages;
      if (broker?.client.status === 'ready')
        for (const queue of QUEUES)
          this.set({ queue }, await broker.queue(queue).getJobCountByTypes('waiting', 'active', 'delayed'));
    },
  });
  new Gauge({
    name: 'skg_last_run_timestamp_seconds',
    help: 'When the last finished run began',
    registers,
    collect() {
      this.set((stages.loader?.lastRunStarted ?? 0) / 1000);
    },
  });
  stages.watch = {
    extract: (stage) => ({
      threads: stage.threads,
      async extract(batch) {
        const stop = seconds.startTimer({ stage: 'extract' });
        const facts = await stage.extract(batch).finally(stop);
        sentences.inc(facts.sentences);
        return facts;
      },
    }),
    load: (stage) => ({
      ...stage,
      load(batch) {
        const stop = seconds.startTimer({ stage: 'load' });
        const receipt = stage.load(batch);
        stop();
        for (const outcome of OUTCOMES) posts.inc({ outcome }, receipt?.tally[outcome] ?? 0);
        return receipt;
      },
    }),
  };
  return registry;
}

/** Serves /metrics and /health. A process is healthy unless it has lost Redis. */
export async function serveMetrics(address: string, stages: Stages): Promise<Server> {
  const [, host = '127.0.0.1', port] = /^(?:\[?(.+?)\]?:)?(\d{1,5})$/.exec(address) ?? [];
  if (!port) throw new InputError(`--metrics must be a port, or host:port: "${address}"`);
  const registry = instrument(stages);
  const server = createServer(async ({ url }, response) => {
    const healthy = !stages.broker || stages.broker.client.status === 'ready';
    if (url === '/health') response.writeHead(healthy ? 200 : 503).end(healthy ? 'ok\n' : 'Redis is unreachable\n');
    else if (url === '/metrics')
      response.writeHead(200, { 'content-type': registry.contentType }).end(await registry.metrics().catch(() => ''));
    else response.writeHead(404).end();
  });
  await once(server.listen(Number(port), host), 'listening').catch((error) =>
    Promise.reject(new ServiceError(`cannot serve metrics on ${address}: ${messageOf(error)}`)),
  );
  log('info', `Metrics on http://${host}:${(server.address() as AddressInfo).port}/metrics`);
  return server;
}
