import { log } from '#shared/log';
import { SHIPPED_MODEL } from '#shared/paths';
import { readDatasets } from '../../extractor/evaluation/datasets.ts';
import type { Recipe } from '../../extractor/training/plan.ts';
import { train } from '../../extractor/training/train.ts';
import { Progress } from '../progress.ts';
import { evaluateModel } from './evaluate.ts';

interface Options extends Omit<Recipe, 'settings'> {
  train: string[];
  dev?: string;
  out: string;
  dropout: number;
  heads: string;
  contrast: string;
  denominator: string;
  jointLoss: string;
  careLayers: number;
  kernel: string;
  distance: boolean;
  shared: boolean;
  coAttention: boolean;
}

export async function trainModel(options: Options): Promise<void> {
  const {
    train: files,
    dev,
    out,
    dropout,
    heads,
    contrast,
    denominator,
    jointLoss,
    careLayers,
    kernel,
    distance,
    shared,
    coAttention,
    ...rest
  } = options;
  const settings: Record<Recipe['network'], Recipe['settings']> = {
    'scl-skg': { heads, contrast, denominator, jointLoss, dropout },
    care: { layers: careLayers, kernel: Number(kernel), distance, shared, coAttention, dropout },
    mlm: {},
    gate: {},
  };
  const recipe: Recipe = {
    ...rest,
    encoder: rest.encoder === 'shipped' ? SHIPPED_MODEL : rest.encoder,
    settings: settings[rest.network],
  };
  const progress = new Progress('steps');
  let loss: number | undefined;
  await train(recipe, await readDatasets(files), dev ? await readDatasets([dev]) : undefined, out, (step) => {
    loss = 0.98 * (loss ?? step.loss) + 0.02 * step.loss;
    progress.show(step.step, step.step / step.total, `loss ${loss.toFixed(3)}`);
  }).finally(() => progress.end());
  log('info', `Wrote ${out}`);
  if (dev && recipe.network !== 'mlm') await evaluateModel(dev, { model: out });
}
