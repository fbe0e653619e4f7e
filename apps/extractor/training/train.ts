import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '#shared/errors';
import { log } from '#shared/log';
import type { SentenceRecord } from '#shared/sentence';
import { type ModelDescription, readModelFile } from '../model/description.ts';
import { Model } from '../model/model.ts';
import { type Recipe, writePlan } from './plan.ts';
import { pythonPath, runTrainer } from './python.ts';
import { tuneGate, tuneThresholds } from './tune.ts';

export interface Step {
  step: number;
  total: number;
  loss: number;
}

const WEIGHTS = /\.(safetensors|onnx)$/;

/** Trains into `out`. Called again with the same recipe and data, it goes on from its last checkpoint. */
export async function train(
  recipe: Recipe,
  records: SentenceRecord[],
  dev: SentenceRecord[] | undefined,
  out: string,
  onStep: (step: Step) => void,
): Promise<void> {
  if (recipe.network !== 'mlm' && records.every(({ entities }) => entities.length === 0))
    throw new InputError('the training data has no entities');
  const work = join(out, 'work');
  const stamp = join(work, 'recipe.sha256');
  const digest = createHash('sha256').update(JSON.stringify(recipe));
  for (const record of records) digest.update(JSON.stringify(record));
  const fingerprint = digest.digest('hex');
  if (resolve(recipe.encoder) === resolve(out))
    throw new InputError('--out must not be the folder that training starts from');
  const started = existsSync(join(work, 'checkpoint.pt'));
  if (started ? readFileSync(stamp, 'utf8') !== fingerprint : existsSync(join(out, 'model.json'))) {
    throw new InputError(`${out} holds a model or run with other settings or data: choose another --out, or remove it`);
  }
  const python = await pythonPath((message) => log('info', message));
  if (started) log('info', `Going on from the checkpoint in ${work}`);
  else {
    mkdirSync(work, { recursive: true });
    writeFileSync(stamp, fingerprint);
    await writePlan(recipe, records, out, work, python);
  }
  await runTrainer(python, ['train', work], onStep);

  if (recipe.network === 'gate') {
    const served = readdirSync(recipe.encoder).filter((file) => WEIGHTS.test(file) && !file.startsWith('gate.'));
    for (const file of served) copyFileSync(join(recipe.encoder, file), join(out, file));
  }
  let { description } = readModelFile<{ description: ModelDescription }>(work, 'plan.json');
  writeDescription(out, description);
  if (dev && recipe.network !== 'mlm') {
    const model = await Model.load(out);
    await (recipe.network === 'gate' ? tuneGate : tuneThresholds)(model, dev).finally(() => model.close());
    description = model.description;
  }
  writeDescription(out, description);
  for (const file of readdirSync(work)) if (file.startsWith('epoch-')) rmSync(join(work, file));
}

function writeDescription(folder: string, description: ModelDescription): void {
  const digest = createHash('sha256').update(JSON.stringify({ ...description, id: '' }));
  for (const file of readdirSync(folder).sort())
    if (WEIGHTS.test(file)) digest.update(readFileSync(join(folder, file)));
  writeFileSync(
    join(folder, 'model.json'),
    `${JSON.stringify({ ...description, id: digest.digest('hex').slice(0, 12) })}\n`,
  );
}
