import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import Tinypool from 'tinypool';
import { InputError, messageOf, ServiceError } from '#shared/errors';
import type { Document, FactBatch, PostBatch } from '#shared/messages';
import { ENTITY_TYPES, RELATION_TYPES } from '#shared/ontology';
import { SHIPPED_MODEL } from '#shared/paths';
import type { Labels, Sentence } from '#shared/sentence';
import { type ModelDescription, readDescription } from './model/description.ts';
import type { Device } from './model/model.ts';
import type { Provider } from './model/runtime.ts';
import type * as thread from './thread.ts';

export interface ExtractorOptions {
  /** A model folder. Default: the shipped model. */
  model?: string;
  device?: Device;
  /** Default: one for each core. */
  threads?: number;
  /** Add to each record the chances behind its labels, for training a student. */
  soft?: boolean;
}

const ATTEMPTS = 3;
/** While one thread waits for the GPU, the other tokenizes. */
const GPU_THREADS = 2;

/** The model on a pool of threads, since a run blocks the thread that calls it. */
export class Extractor {
  readonly #running = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  static async open({
    model: folder = SHIPPED_MODEL,
    device = 'auto',
    threads,
    soft,
  }: ExtractorOptions = {}): Promise<Extractor> {
    const description = readDescription(folder);
    const pool = new Tinypool({
      filename: new URL('./thread.js', import.meta.url).href,
      workerData: { folder, device, soft },
      // Left alone, V8 lets garbage grow with the machine's memory.
      resourceLimits: { maxOldGenerationSizeMb: 400 },
      minThreads: 1,
      maxThreads: threads ?? availableParallelism(),
      idleTimeout: 2 ** 30,
    });
    const opened = (await pool.run(null, { name: 'open' })) as Awaited<ReturnType<typeof thread.open>>;
    if ('failure' in opened) {
      await pool.destroy();
      throw new (opened.input ? InputError : ServiceError)(opened.failure);
    }
    if (opened.provider !== 'cpu') pool.options.maxThreads = threads ?? GPU_THREADS;
    return new Extractor(pool, description, opened.provider);
  }

  private constructor(
    private readonly pool: Tinypool,
    readonly description: ModelDescription,
    readonly provider: Provider,
  ) {}

  get threads(): number {
    return this.pool.options.maxThreads;
  }

  /** Any label set can be served, but only ours has a place in the graph. */
  checkOntology(): void {
    const known: readonly string[] = [...ENTITY_TYPES, ...RELATION_TYPES];
    const foreign = [...this.description.entityTypes, ...this.description.relationTypes].filter(
      (type) => !known.includes(type),
    );
    if (foreign.length > 0)
      throw new InputError(`the graph has no place for this model's types: ${foreign.slice(0, 5).join(', ')}`);
  }

  predict(sentences: Sentence[]): Promise<Labels[]> {
    return this.#run('predict', sentences);
  }

  /** If a batch fails, each post is tried alone, and one that keeps failing is set aside. */
  async extract(batch: PostBatch): Promise<FactBatch> {
    try {
      return await this.#run('extract', batch);
    } catch {
      const result = await this.#run<FactBatch>('extract', { ...batch, documents: [] });
      for (const document of batch.documents) await this.#extractAlone(batch, document, result);
      return result;
    }
  }

  async #extractAlone(batch: PostBatch, document: Document, result: FactBatch, attempt = 1): Promise<void> {
    try {
      const alone = await this.#run<FactBatch>('extract', { ...batch, failures: [], documents: [document] });
      result.documents.push(...alone.documents);
      result.failures.push(...alone.failures);
      result.sentences += alone.sentences;
      result.notProse += alone.notProse;
    } catch (error) {
      if (this.#closing) throw error;
      if (attempt === ATTEMPTS) result.failures.push({ where: document.key, reason: messageOf(error), document });
      else await sleep(100 * 2 ** attempt).then(() => this.#extractAlone(batch, document, result, attempt + 1));
    }
  }

  #run<T>(name: keyof typeof thread, input: unknown): Promise<T> {
    if (this.#closing) return Promise.reject(new ServiceError('the extractor is closed'));
    const task = this.pool.run(input, { name }).finally(() => this.#running.delete(task));
    this.#running.add(task);
    return task;
  }

  /** Waits for running work: ending a thread inside ONNX Runtime aborts the process. */
  close(): Promise<void> {
    this.#closing ??= Promise.allSettled(this.#running).then(() => this.pool.destroy());
    return this.#closing;
  }
}
