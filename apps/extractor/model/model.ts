import { InputError, ServiceError } from '#shared/errors';
import type { Labels, Sentence } from '#shared/sentence';
import { splitWords } from '../text/words.ts';
import { Batcher } from './batching.ts';
import { openCare } from './care.ts';
import { agreeOnTypes, calibrated } from './decode.ts';
import { type ModelDescription, readDescription, readModelFile } from './description.ts';
import { Speller, type TokenizerFile } from './pieces.ts';
import { openGraph, type Provider, piecesOf, type Session } from './runtime.ts';
import { openSclSkg } from './scl-skg.ts';
import { splitWindows, type Window, type WindowLabels } from './windows.ts';

export type Device = Provider | 'auto';

export interface Network {
  sessions: Session[];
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

  async predict(sentences: Sentence[]): Promise<Labels[]> {
    const bySentence = sentences.map((sentence) => this.windowsOf(sentence));
    const all = bySentence.flat();
    const worth = await this.worth(all);
    const read = all.filter((_, at) => worth[at]! >= (this.description.thresholds.gate ?? 0));
    const found = await this.#batcher.map(read, (batch) => this.network.predict(batch));
    for (const [at, window] of read.entries()) agreeOnTypes(window, found[at]!, this.description);
    const labels = new Map(read.map((window, at) => [window, found[at]!]));
    return bySentence.map((windows) =>
      this.#join(
        windows.filter((window) => labels.has(window)),
        labels,
      ),
    );
  }

  /** A name is taken from the window that owns its start, and a relation from any that saw both names. */
  #join(windows: Window[], labels: Map<Window, WindowLabels>): Labels {
    const { entityTypes, relationTypes, calibration, multiRelation } = this.description;
    const result: Labels = { entities: [], relations: [] };
    const places = new Map<string, number>();
    const idsByWindow = windows.map((window) =>
      labels.get(window)!.spans.map(({ first, last, type, score }) => {
        const [start, end] = [window.words[first]!.start, window.words[last]!.end];
        if (start >= window.owns[0] && start < window.owns[1]) {
          places.set(`${start} ${end}`, result.entities.length);
          result.entities.push({ start, end, type: entityTypes[type]!, score: calibrated(score, calibration.entity) });
        }
        return `${start} ${end}`;
      }),
    );
    const joined = new Set<string>();
    windows.forEach((window, n) => {
      for (const link of labels.get(window)!.links) {
        const [head, tail] = [link.head, link.tail].map((at) => places.get(idsByWindow[n]![at]!));
        if (head === undefined || tail === undefined) continue;
        const id = multiRelation ? `${head} ${tail} ${link.type}` : `${Math.min(head, tail)} ${Math.max(head, tail)}`;
        if (joined.has(id)) continue;
        joined.add(id);
        result.relations.push({
          head,
          tail,
          type: relationTypes[link.type]!,
          score: calibrated(link.score, calibration.relation),
        });
      }
    });
    return result;
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.network.sessions, this.gate].map((session) => session?.release()));
  }
}
