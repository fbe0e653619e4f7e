import { InputError, messageOf } from '#shared/errors';
import type { RunReport, Transport } from '#shared/loader-api';
import { log, logAsJson } from '#shared/log';
import type { SiteOptions } from '../../crawler/api/sources.ts';
import { type CrawlOptions, crawl, INTERRUPTED } from '../../crawler/crawl.ts';
import { setAsideSource } from '../../crawler/set-aside.ts';
import type { Source } from '../../crawler/source.ts';
import { Ledger } from '../../loader/ledger/ledger.ts';
import { stopped, stopSignal } from '../lifetime.ts';
import { type SourceOptions, type StageOptions, Stages, settle, sourcesOf } from '../pipeline.ts';
import { count, describeGraph, describeRun, print, printJson } from '../print.ts';
import { Progress } from '../progress.ts';

interface Options extends SourceOptions, StageOptions, Pick<SiteOptions, 'apiUrl' | 'apiKey' | 'apiKeyIn' | 'recheck'> {
  data: string;
  json?: boolean;
  log: 'text' | 'json';
  metrics?: string;
  drainSeconds: number;
  schedule?: string;
}

/** Gives a command its stages, its stop signal and its metrics, and closes them afterwards. */
async function operate(options: Options, work: (stages: Stages, signal: AbortSignal) => Promise<void>): Promise<void> {
  if (options.log === 'json') logAsJson();
  const stages = new Stages(options);
  const metrics = options.metrics
    ? await (await import('../metrics.ts')).serveMetrics(options.metrics, stages)
    : undefined;
  try {
    await work(stages, stopSignal(options.drainSeconds));
  } finally {
    metrics?.close().closeAllConnections();
    await stages.close();
  }
}

/** One crawl, with its progress and its summary. Returns the exit code. */
async function run(
  sources: Source[],
  transport: Transport,
  settings: CrawlOptions,
  { json }: Options,
): Promise<number> {
  const progress = new Progress('posts');
  const onProgress: CrawlOptions['onProgress'] = (tally, share) =>
    progress.show(tally.posts, share, `${count(tally.sentences)} sentences`);
  const report: RunReport = await crawl(sources, transport, { ...settings, onProgress }).finally(() => progress.end());
  for (const { where, reason } of report.failures) log('warn', `${where}: ${reason}`);
  if (report.failed > report.failures.length)
    log('warn', `and ${count(report.failed - report.failures.length)} more: see skg status --json`);
  if (report.sinkError)
    log(
      'error',
      `${report.sinkError}. The ledger has everything, and the next run or \`skg load\` brings Neo4j up to date`,
    );
  if (json) printJson(report);
  else print(describeRun(report));
  // A file of which no row can be read is unusable, not partly failed.
  if (report.failed > 0 && report.failed === report.posts && sources.every(({ rereadable }) => rereadable)) return 2;
  return report.failed > 0 || report.sinkError || report.stopped === INTERRUPTED ? 1 : 0;
}

type Open = (stages: Stages) => Promise<Transport>;
const whole: Open = (stages) => stages.whole();

function readSources(sources: () => Source[], options: Options, open: Open): Promise<void> {
  return operate(options, async (stages, signal) => {
    const [found, settings] = [sources(), settle(options)];
    process.exitCode = await run(found, await open(stages), { ...settings, signal }, options);
  });
}

function readSite(options: Options, open: Open): Promise<void> {
  return operate(options, async (stages, signal) => {
    const { siteSources } = await import('../../crawler/api/sources.ts');
    const settings = { ...options, ...settle(options), signal };
    if (options.schedule && !options.redis)
      throw new InputError('--schedule needs --redis; without Redis, run `skg nightly` from cron');
    const transport = await open(stages);
    // For the site, --since says where the first run starts, and filters nothing.
    const once = (): Promise<number> =>
      run(siteSources(settings), transport, { ...settings, since: undefined }, options);
    const alone = (): Promise<number> => stages.broker?.exclusively(`${settings.site} nightly`, once) ?? once();
    if (!options.schedule) return void (process.exitCode = await alone());
    let running: Promise<unknown> = Promise.resolve();
    await (await import('#shared/queue/schedule')).schedule(stages.broker!, options.schedule, async () => {
      if (!signal.aborted) await (running = alone().catch((error) => log('error', messageOf(error))));
    });
    await stopped(signal);
    await running;
  });
}

export const ingest = (paths: string[], options: Options): Promise<void> =>
  readSources(() => sourcesOf(paths, options), options, whole);

export const retry = (options: Options): Promise<void> => readSources(() => [setAsideSource], options, whole);

export const nightly = (options: Options): Promise<void> => readSite(options, whole);

export function crawlOnly(paths: string[], options: Options & { api?: boolean }): Promise<void> {
  if (Boolean(options.api) === paths.length > 0) throw new InputError('give either files to crawl, or --api');
  const remote: Open = (stages) => stages.remote();
  return options.api ? readSite(options, remote) : readSources(() => sourcesOf(paths, options), options, remote);
}

export function worker(options: Options): Promise<void> {
  return operate(options, async (stages, signal) => {
    await stages.serveExtractor();
    log('info', `Worker ready on ${stages.broker!.address}`);
    await stopped(signal);
  });
}

export function load(options: Options & { rebuild?: boolean; publishSeconds: number }): Promise<void> {
  return operate(options, async (stages, signal) => {
    if (options.rebuild && !options.neo4j) throw new InputError('--rebuild restores Neo4j: give --neo4j URL');
    if (options.rebuild || !options.redis) {
      // A mistyped --data must not become an empty ledger that then empties Neo4j.
      Ledger.read(options.data).close();
      const report = await (await stages.openLoader()).publish(options.rebuild, true);
      return options.json ? printJson(report) : print(describeGraph(report));
    }
    const loader = await stages.serveLoader();
    log('info', `Loader ready on ${stages.broker!.address}`);
    const timer = setInterval(
      () => loader.publish().catch((error) => log('error', messageOf(error))),
      options.publishSeconds * 1000,
    );
    await stopped(signal);
    clearInterval(timer);
  });
}
