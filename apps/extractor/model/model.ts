import { InputError, ServiceError } from '#shared/errors';
import type { Labels, Sentence } from '#shared/sentence';
import { splitWords } from '../text/words.ts';
import { Batcher } from './batching.ts';
import { openCare } from './care.ts';

import { type ModelDescription, readDescription, readModelFile } from './description.ts';
import { joinWindows } from './join.ts';
import { Speller, type TokenizerFile } from './pieces.ts';
import { openGraph, type Provider, piecesOf, type Session } from './runtime.ts';
import { openSclSkg } from './scl-skg.ts';
import { splitWindows, type Window, type WindowLabels } from './windows.ts';

export type Device = Provider | 'auto';

export interface Network {
  sessions: Session[];
  /** The chosen names of each window, and all their possible relations. */
  predict(windows: Window[]): Promise<WindowLabels[]>;
}

const NETWORKS: Record<string, typeof openSclSkg> = { 'scl-skg': openSclSkg, care: openCare };
const GPU_BATCH_PIECES = 8192;
const GATE_BATCH_PIECES = 1024;

/** A model folder, served on the calling thread. */
export class Model {
  readonly #speller: Speller;
  readonly #batcher: Batcher;
  readonly #gateBatcher = new Batcher(GATE_BATCH_PIECES);

  /** `auto` takes CUDA if it loads, and else the CPU. Any other device must load. */
  static async load(folder: string, device: Device = 'cpu'): Promise<Model> {
    if (device === 'auto') {
      return Model.load(folder, 'cuda').catch((error) =>
        error instanceof ServiceError ? Model.load(folder, 'cpu') : Promise.reject(error),
      );
    }
    const description = readDescription(folder);
    const open = NETWORKS[description.architecture.network];
    if (!open) throw new InputError(`${folder} holds only an encoder: train on from it with --encoder`);
    const network = await open(folder, description, device);
    const gate = description.thresholds.gate === undefined ? undefined : await openGraph(folder, 'gate', 'cpu');
    return new Model(folder, description, device, network, gate);
  }

  private constructor(
    folder: string,
    readonly description: ModelDescription,
    readonly provider: Provider,
    private readonly network: Network,
    private readonly gate: Session | undefined,
  ) {
    this.#speller = new Speller(readModelFile<TokenizerFile>(folder, 'tokenizer.json'));
    // Int8 takes its scales from the whole call, so on the CPU a sentence is never given batch mates.
    this.#batcher = new Batcher(provider === 'cpu' ? 0 : GPU_BATCH_PIECES);
  }

  windowsOf(sentence: Sentence): Window[] {
    return splitWindows(splitWords(sentence), this.#speller, this.description.maxPieces);
  }

  /** For each window, the gate's chance that it holds a name. */
  async worth(windows: Window[]): Promise<number[]> {
    const { gate } = this;
    if (!gate) return windows.map(() => 1);
    return this.#gateBatcher.map(windows, async (batch) => [
      ...((await gate.run(piecesOf(batch))).scores!.data as Float32Array),
    ]);
  }

  /** `soft` adds the chances behind each answer, from which a student learns more. */
  async predict(sentences: Sentence[], soft = false): Promise<Labels[]> {
    const bySentence = sentences.map((sentence) => this.windowsOf(sentence));
    const all = bySentence.flat();
    const worth = await this.worth(all);
    const read = all.filter((_, at) => worth[at]! >= (this.description.thresholds.gate ?? 0));
    const found = await this.#batcher.map(read, (batch) => this.network.predict(batch));
    const labels = new Map(read.map((window, at) => [window, found[at]!]));
    return bySentence.map((windows) =>
      joinWindows(
        windows.filter((window) => labels.has(window)).map((window) => [window, labels.get(window)!]),
        this.description,
        soft,
      ),
    );
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.network.sessions, this.gate].map((session) => session?.release()));
  }
}
