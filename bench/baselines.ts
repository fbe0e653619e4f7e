import { SHIPPED_MODEL } from '#shared/paths';
import type { Sentence } from '#shared/sentence';
import { Model } from '../apps/extractor/model/model.ts';
import { EXAMPLE_MAKERS, labelWindow } from '../apps/extractor/training/examples.ts';
import { sample, seeded } from '../apps/extractor/training/random.ts';
import { pythonWith } from '../infra/programs.ts';
import { writeRecords } from './corpus.ts';
import { launch, scratch } from './measure.ts';

const SENTENCES = { cpu: 1500, cuda: 10_000 };

/** The baselines get token ids, spans and pairs ready made, so they pay for the network alone. */
export async function baselines(all: Sentence[], device: 'cpu' | 'cuda'): Promise<Record<string, number>> {
  const sentences = sample(all, SENTENCES[device], seeded(1));
  const model = await Model.load(SHIPPED_MODEL, device);
  const labels = await model.predict(sentences);
  const makeExample = EXAMPLE_MAKERS['scl-skg'](model.description, Infinity);
  const examples = sentences.flatMap((sentence, at) =>
    model.windowsOf(sentence).map((window) => ({
      ids: window.ids,
      shapes: window.shapes,
      ...makeExample(window, labelWindow(window, { ...sentence, ...labels[at]! }, model.description), seeded(1)),
    })),
  );
  await model.close();
  const { out } = await launch(await pythonWith('bench/requirements.txt'), [
    'bench/baselines.py',
    SHIPPED_MODEL,
    writeRecords('baseline.jsonl', examples),
    scratch(),
    device,
  ]).done;
  return JSON.parse(out.trim().split('\n').at(-1)!);
}
