import { askOf, type LoaderApi, type Receipt, type Transport } from '../loader-api.ts';
import type { FactBatch, PostBatch } from '../messages.ts';

export interface ExtractStage {
  threads: number;
  extract(batch: PostBatch): Promise<FactBatch>;
}

export interface LoadStage extends LoaderApi {
  /** Answers with nothing if the batch was refused. */
  load(batch: FactBatch): Receipt | undefined;
}

/** Carries batches between the stages with no Redis. */
export function localTransport(extractor: ExtractStage, loader: LoadStage): Transport {
  return {
    ask: askOf(loader),
    deliver: async (batch) => loader.load(await extractor.extract(batch)),
    window: 3 * extractor.threads,
  };
}
