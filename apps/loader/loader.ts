import pLimit from 'p-limit';
import { messageOf } from '#shared/errors';
import type { GraphReport, LoaderApi, Receipt, RunReport } from '#shared/loader-api';
import { log } from '#shared/log';
import type { FactBatch } from '#shared/messages';
import type { LoadStage } from '#shared/queue/local';
import { DEFAULT_MIN_CONFIDENCE, publish } from './graph/publish.ts';
import { graphReport } from './graph/report.ts';
import { compareVersions, duePosts, dueTags, tagsOfQuestions } from './ledger/documents.ts';
import { Ledger } from './ledger/ledger.ts';
import {
  beginRun,
  closeRun,
  commitBatch,
  receiptsOf,
  reportOf,
  setAside,
  statusOf,
  takeCursor,
} from './ledger/runs.ts';
import { type Overrides, readOverrides } from './resolve/overrides.ts';
import type { Neo4j, Neo4jOptions } from './sinks/neo4j/connection.ts';

export interface LoaderOptions extends Partial<Neo4jOptions> {
  /** The folder that holds the ledger. */
  data: string;
  /** A file of rules that correct the graph. It is read anew for each publish. */
  overrides?: string;
  minConfidence?: number;
  /** False leaves Post nodes out of the graph. */
  posts?: boolean;
}

/** The loader stage: the one writer of a ledger, and of the Neo4j that follows it. */
export class Loader implements LoadStage {
  readonly #oneAtATime = pLimit(1);
  #closing: Promise<void> | undefined;

  /** Fails before any work is done if the overrides are wrong or Neo4j cannot be used. */
  static async open(options: LoaderOptions): Promise<Loader> {
    if (options.overrides) await readOverrides(options.overrides);
    const neo4j = options.neo4j
      ? await (await import('./sinks/neo4j/connection.ts')).Neo4j.connect({ ...options, neo4j: options.neo4j })
      : undefined;
    try {
      if (neo4j) await (await import('./sinks/neo4j/sink.ts')).readState(neo4j);
      return new Loader(Ledger.write(options.data), neo4j, options);
    } catch (error) {
      await neo4j?.close();
      throw error;
    }
  }

  private constructor(
    readonly ledger: Ledger,
    private readonly neo4j: Neo4j | undefined,
    private readonly options: LoaderOptions,
  ) {}

  get lastRunStarted(): number {
    return this.ledger.value<number | null>('SELECT max(started) FROM runs WHERE report IS NOT NULL') ?? 0;
  }

  load(batch: FactBatch): Receipt | undefined {
    return commitBatch(this.ledger, batch);
  }

  begin: LoaderApi['begin'] = ({ run }) => {
    beginRun(this.ledger, run);
    return this.ledger.id;
  };
  checkpoint: LoaderApi['checkpoint'] = ({ run, source, sequence }) => takeCursor(this.ledger, run, source, sequence);
  compare: LoaderApi['compare'] = ({ versions }) => compareVersions(this.ledger, versions);
  tagsOf: LoaderApi['tagsOf'] = ({ keys }) => tagsOfQuestions(this.ledger, keys);
  receipts: LoaderApi['receipts'] = ({ run, sequences }) => receiptsOf(this.ledger, run, sequences);
  duePosts: LoaderApi['duePosts'] = ({ site, before, limit }) => duePosts(this.ledger, site, before, limit);
  dueTags: LoaderApi['dueTags'] = ({ site, before, limit }) => dueTags(this.ledger, site, before, limit);
  setAside: LoaderApi['setAside'] = ({ after, limit }) => setAside(this.ledger, after, limit);
  status: LoaderApi['status'] = () => statusOf(this.ledger);

  finish: LoaderApi['finish'] = ({ run, ...ending }) =>
    this.#oneAtATime(async (): Promise<RunReport> => {
      const earlier = reportOf(this.ledger, run);
      if (earlier) return earlier;
      await this.#project();
      // The ledger is whole without Neo4j, which catches up at the next publish.
      const sinkError = await this.#sync(false).then(() => undefined, messageOf);
      const report = closeRun(this.ledger, run, { ...ending, ...graphReport(this.ledger, true), sinkError });
      if (report.models.length > 1)
        log(
          'warn',
          `workers with different models took part in this run (${report.models.join(', ')}): give them all the same --model`,
        );
      return report;
    });

  /** Publishes outside a run. `rebuild` rewrites Neo4j whatever it claims to hold. Changes that are not `reported` now go into the next run's report. */
  publish(rebuild = false, reported = false): Promise<GraphReport> {
    return this.#oneAtATime(async () => {
      await this.#project();
      await this.#sync(rebuild);
      return graphReport(this.ledger, reported);
    });
  }

  async #project(): Promise<void> {
    const { minConfidence = DEFAULT_MIN_CONFIDENCE, posts = true } = this.options;
    const overrides: Overrides | undefined = this.options.overrides
      ? await readOverrides(this.options.overrides)
      : undefined;
    publish(this.ledger, { minConfidence, posts, overrides });
  }

  async #sync(rebuild: boolean): Promise<void> {
    const { neo4j } = this;
    if (!neo4j) return;
    const { syncNeo4j } = await import('./sinks/neo4j/sink.ts');
    await syncNeo4j(neo4j, this.ledger, rebuild).catch((error) => Promise.reject(neo4j.explain(error)));
  }

  close(): Promise<void> {
    this.#closing ??= this.#oneAtATime(async () => this.neo4j?.close()).finally(() => this.ledger.close());
    return this.#closing;
  }
}
