import { workerData } from 'node:worker_threads';
import { InputError, messageOf } from '#shared/errors';
import type { FactBatch, PostBatch } from '#shared/messages';
import type { Labels, Sentence } from '#shared/sentence';
import { type Device, Model } from './model/model.ts';
import type { Provider } from './model/runtime.ts';

// What runs on each of the pool's threads.

// Tinypool puts its own data first.
const [, { folder, device, soft }] = workerData as [unknown, { folder: string; device: Device; soft?: boolean }];
let loading: Promise<Model> | undefined;
const model = (): Promise<Model> => (loading ??= Model.load(folder, device));

/** Answers with a failure rather than throwing it, since an error loses its class between threads. */
export function open(): Promise<{ provider: Provider } | { failure: string; input: boolean }> {
  return model().then(
    ({ provider }) => ({ provider }),
    (error) => ({ failure: messageOf(error), input: error instanceof InputError }),
  );
}

export async function predict(sentences: Sentence[]): Promise<Labels[]> {
  return (await model()).predict(sentences, soft);
}

export async function extract(batch: PostBatch): Promise<FactBatch> {
  // Imported here because labelling sentences alone needs no HTML parser.
  const { extractFacts } = await import('./facts.ts');
  return extractFacts(batch, await model());
}
