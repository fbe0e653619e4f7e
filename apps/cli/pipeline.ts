import { InputError } from '#shared/errors';
import { siteName } from '#shared/keys';
import type { RunReport, Transport } from '#shared/loader-api';
import { log } from '#shared/log';
import { DEFAULT_DATA } from '#shared/paths';
import type { Broker, BrokerOptions } from '#shared/queue/broker';
import { type ExtractStage, type LoadStage, localTransport } from '#shared/queue/local';
import { type CrawlOptions, crawl } from '../crawler/crawl.ts';
import { fileSources } from '../crawler/files.ts';
import type { Source } from '../crawler/source.ts';
import { type DateOrder, timeOf } from '../crawler/values.ts';
import { Extractor, type ExtractorOptions } from '../extractor/extractor.ts';
import { LedgerBusy } from '../loader/ledger/ledger.ts';
import { Loader, type LoaderOptions } from '../loader/loader.ts';

export interface SourceOptions extends Omit<CrawlOptions, 'since'> {
  /** Default: stackoverflow. */
  site?: string;
  since?: string;
  dateOrder?: DateOrder;
}

export type StageOptions = Partial<LoaderOptions & BrokerOptions> & ExtractorOptions;

/** The stages that one process runs. They close in the reverse of their order, each even if another fails. */
export class Stages {
  broker: Broker | undefined;
  loader: Loader | undefined;
  extractor: Extractor | undefined;
  /** Each stage's work passes through this, so that it can be measured. */
  watch: { extract(stage: ExtractStage): ExtractStage; load(stage: LoadStage): LoadStage } = {
    extract: (stage) => stage,
    load: (stage) => stage,
  };

  constructor(private readonly options: StageOptions) {}

  async connect(): Promise<Broker> {
    const { redis } = this.options;
    if (!redis) throw new InputError('this needs Redis: give --redis URL, or set SKG_REDIS');
    this.broker ??= await (await import('#shared/queue/broker')).Broker.connect({ ...this.options, redis });
    return this.broker;
  }

  async openLoader(): Promise<Loader> {
    this.loader = await Loader.open({ ...this.options, data: this.options.data ?? DEFAULT_DATA });
    return this.loader;
  }

  async openExtractor(): Promise<Extractor> {
    const extractor = await Extractor.open(this.options);
    this.extractor = extractor;
    extractor.checkOntology();
    log(
      'info',
      `Model ${extractor.description.id} on ${extractor.provider}, ${extractor.threads} ${extractor.threads === 1 ? 'thread' : 'threads'}`,
    );
    return extractor;
  }

  async serveLoader(): Promise<Loader> {
    const broker = await this.connect();
    const loader = await this.openLoader();
    await (await import('#shared/queue/redis')).serveLoader(broker, this.watch.load(loader), loader.ledger.id);
    return loader;
  }

  async serveExtractor(): Promise<void> {
    const broker = await this.connect();
    const extractor = await this.openExtractor();
    (await import('#shared/queue/redis')).serveExtractor(
      broker,
      this.watch.extract(extractor),
      extractor.description.id,
    );
  }

  async remote(): Promise<Transport> {
    return (await import('#shared/queue/redis')).redisTransport(await this.connect());
  }

  /** All the stages. With Redis, a `skg load` that already serves this data is used in place of our own. */
  async whole(): Promise<Transport> {
    if (!this.options.redis) {
      const loader = await this.openLoader();
      return localTransport(this.watch.extract(await this.openExtractor()), this.watch.load(loader));
    }
    await this.serveLoader().catch(async (error) => {
      if (!(error instanceof LedgerBusy) || (await this.broker!.workersOf('load')).length === 0) throw error;
      log('info', 'Using the loader that is already running, with its settings');
    });
    await this.serveExtractor();
    return this.remote();
  }

  async close(): Promise<void> {
    for (const stage of [this.broker, this.extractor, this.loader]) await stage?.close().catch(() => {});
  }
}

/** The options of a crawl, with its site, tags and date in their one spelling. */
export function settle({
  site = 'stackoverflow',
  since,
  tags,
  ...rest
}: SourceOptions): CrawlOptions & { site: string; since: number | undefined; dateOrder?: DateOrder } {
  if (!/^[a-z\d][a-z\d.-]*$/i.test(site))
    throw new InputError(`--site must be a name such as stackoverflow or unix: "${site}"`);
  try {
    return {
      ...rest,
      site: siteName(site),
      since: timeOf('--since', since, rest.dateOrder),
      tags: tags?.length ? [...new Set(tags.map((tag) => tag.toLowerCase()))].sort() : undefined,
    };
  } catch (error) {
    throw new InputError(`${(error as Error).message}; write it as 2026-01-31`);
  }
}

export function sourcesOf(paths: string[], options: SourceOptions): Source[] {
  const { site, dateOrder } = settle(options);
  return fileSources(paths, { site, dateOrder });
}

/** Reads files or folders into the graph, through all three stages. */
export async function ingest(paths: string[], options: SourceOptions & StageOptions = {}): Promise<RunReport> {
  const sources = sourcesOf(paths, options);
  const stages = new Stages(options);
  try {
    return await crawl(sources, await stages.whole(), settle(options));
  } finally {
    await stages.close();
  }
}
