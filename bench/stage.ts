import { emptyTally } from '#shared/loader-api';
import { Broker } from '#shared/queue/broker';
import { type ExtractStage, type LoadStage, localTransport } from '#shared/queue/local';
import { redisTransport, serveExtractor, serveLoader } from '#shared/queue/redis';
import { crawl } from '../apps/crawler/crawl.ts';
import { fileSources } from '../apps/crawler/files.ts';
import { Loader } from '../apps/loader/loader.ts';
import { scratch } from './measure.ts';
import { recordedFindings } from './recorded.ts';

// One measurement of the stages around the model, in a process of its own so that its memory is its own.

const [stage, file, redis] = process.argv.slice(2) as ['crawler' | 'queue' | 'loader', string, string];
const findingsOf = stage === 'loader' ? recordedFindings() : () => [];
const spent = { load: 0, publish: 0 };
let posts = 0;

const extractor: ExtractStage = {
  threads: 2,
  async extract({ documents, ...envelope }) {
    posts += documents.length;
    return {
      ...envelope,
      model: 'recorded',
      sentences: 0,
      notProse: 0,
      documents: documents.map((document) => ({ ...document, body: undefined, findings: findingsOf(document) })),
    };
  },
};

const real = await Loader.open({ data: scratch() });
/** Gives receipts but stores nothing. */
const idle: LoadStage = {
  ...real,
  compare: () => [],
  load: ({ sequence }) => ({ sequence, tally: emptyTally() }),
  receipts: ({ sequences }) =>
    sequences.filter((sequence) => received.has(sequence)).map((sequence) => ({ sequence, tally: emptyTally() })),
};
const received = new Set<number>();
const loader: LoadStage = {
  ...(stage === 'loader' ? real : idle),
  load(batch) {
    const started = performance.now();
    const receipt = (stage === 'loader' ? real : idle).load(batch);
    spent.load += performance.now() - started;
    received.add(batch.sequence);
    return receipt;
  },
  async finish(ending) {
    const started = performance.now();
    return real.finish(ending).finally(() => (spent.publish = performance.now() - started));
  },
};

const broker = stage === 'queue' ? await Broker.connect({ redis, queuePrefix: `bench${process.pid}` }) : undefined;
if (broker) {
  await serveLoader(broker, loader, real.ledger.id);
  serveExtractor(broker, extractor, 'recorded');
}
const started = performance.now();
await crawl(
  fileSources([file], { site: 'stackoverflow' }),
  broker ? await redisTransport(broker) : localTransport(extractor, loader),
);
console.log(
  JSON.stringify({
    posts,
    all: (performance.now() - started) / 1000,
    load: spent.load / 1000,
    publish: spent.publish / 1000,
  }),
);
await broker?.close();
await real.close();
