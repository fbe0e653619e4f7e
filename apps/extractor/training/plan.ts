import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '#shared/errors';
import { UNDIRECTED } from '#shared/ontology';
import type { SentenceRecord } from '#shared/sentence';
import {
  type EncoderSizes,
  MODEL_FORMAT,
  type ModelDescription,
  type NetworkName,
  readDescription,
  readModelFile,
} from '../model/description.ts';
import { SHAPES, Speller, type TokenizerFile } from '../model/pieces.ts';
import { splitWindows } from '../model/windows.ts';
import { splitWords } from '../text/words.ts';
import { EXAMPLE_MAKERS, labelWindow } from './examples.ts';
import { learnLabelSet } from './label-set.ts';
import { nameSwapper } from './name-swap.ts';
import { runTrainer } from './python.ts';
import { seeded } from './random.ts';
import { addWords, vocabularySize } from './vocabulary.ts';

export interface Recipe {
  network: NetworkName;
  /** A BERT or ModernBERT model on Hugging Face, or a model folder of ours to go on from. */
  encoder: string;
  /** The network's own switches, passed to the trainer as they are. */
  settings: ModelDescription['architecture']['settings'];
  pretrained: boolean;
  spanFilter: boolean;
  undirected?: string[];
  epochs: number;
  batch: number;
  rate?: number;
  headRate?: number;
  /** How many of the encoder's lowest layers stay as they are. */
  freeze: number;
  negatives: number;
  addWords: number;
  nameSwap: number;
  seed: number;
}

const MAX_PIECES = 160;
const MAX_SPAN_WORDS = 10;

/** Writes what the trainer needs into `work`: examples for each epoch and, last of all, plan.json. */
export async function writePlan(
  recipe: Recipe,
  records: SentenceRecord[],
  out: string,
  work: string,
  python: string,
): Promise<void> {
  const base = existsSync(join(recipe.encoder, 'model.json')) ? readDescription(recipe.encoder) : undefined;
  let sizes = base?.architecture.encoder;
  if (!base) await runTrainer<EncoderSizes>(python, ['describe', recipe.encoder, work], (found) => (sizes = found));
  const tokenizer = readModelFile<TokenizerFile>(base ? recipe.encoder : work, 'tokenizer.json');
  const knownPieces = vocabularySize(tokenizer);
  const newWords = addWords(tokenizer, records, recipe.addWords);
  writeFileSync(join(out, 'tokenizer.json'), JSON.stringify(tokenizer));

  const learnt = learnLabelSet(records);
  // Fine-tuning keeps what the model knew of its labels, of which a few sentences show only part.
  const keepHeads =
    base?.architecture.network === recipe.network &&
    learnt.entityTypes.every((type) => base.entityTypes.includes(type)) &&
    learnt.relationTypes.every((type) => base.relationTypes.includes(type));
  const encoder = { ...sizes!, vocabulary: vocabularySize(tokenizer), shapes: SHAPES };
  let description: ModelDescription = {
    format: MODEL_FORMAT,
    id: '',
    architecture: { network: recipe.network, encoder, settings: recipe.settings },
    ...learnt,
    undirected: recipe.undirected ?? learnt.relationTypes.filter((type) => UNDIRECTED.has(type)),
    maxPieces: Math.min(MAX_PIECES, encoder.positions),
    maxSpanWords: MAX_SPAN_WORDS,
    thresholds: { entity: 0.5, relation: 0.4 },
    calibration: { entity: [1, 0], relation: [1, 0] },
  };
  if (keepHeads) {
    const { entityTypes, relationTypes, undirected, alike, nesting, multiRelation, spanFilter } = base;
    // Not its gate, which has never seen the new names.
    const thresholds = { ...base.thresholds, gate: undefined };
    Object.assign(description, {
      entityTypes,
      relationTypes,
      undirected,
      alike,
      nesting,
      multiRelation,
      spanFilter,
      thresholds,
      calibration: base.calibration,
    });
  }
  if (recipe.network === 'gate') {
    if (!base) throw new InputError('a gate is trained for a model: give its folder as --encoder');
    description = { ...base, thresholds: { ...base.thresholds, gate: 0.1 } };
  } else if (!recipe.spanFilter) description.spanFilter = { neverFirst: [], neverLast: [] };

  // Wide encoders need smaller steps, and so does a model that is already trained.
  const gentle = keepHeads || encoder.width > 512;
  const {
    batch,
    seed,
    rate = gentle ? 5e-5 : 2e-4,
    headRate = recipe.network === 'gate' ? 3e-3 : keepHeads ? 1e-4 : 7e-4,
  } = recipe;
  const speller = new Speller(tokenizer);
  const schedule = {
    ...writeEpochs(recipe, records, description, speller, work),
    batch,
    rate,
    headRate,
    frozen: recipe.freeze,
    seed,
  };
  const start = recipe.pretrained ? { from: recipe.encoder, keepHeads, knownPieces, newWords } : null;
  const labels = { entityTypes: description.entityTypes.length, relationTypes: description.relationTypes.length };
  const settings =
    recipe.network === 'mlm' ? { maskId: speller.mask } : { ...description.architecture.settings, ...labels };
  const architecture = { network: recipe.network, encoder, settings };
  writeFileSync(join(work, 'plan.json'), JSON.stringify({ description, architecture, schedule, start }));
}

/** Each epoch has its own swapped names and negative samples. */
function writeEpochs(
  recipe: Recipe,
  records: SentenceRecord[],
  description: ModelDescription,
  speller: Speller,
  work: string,
): { files: string[]; examples: number[] } {
  const makeExample = EXAMPLE_MAKERS[recipe.network](description, recipe.negatives);
  const swapNames = nameSwapper(records, recipe.nameSwap);
  const files = Array.from({ length: recipe.epochs }, (_, epoch) => `epoch-${epoch + 1}.jsonl`);
  const examples = files.map((file, epoch) => {
    const random = seeded(recipe.seed * 1000 + epoch);
    const lines = records
      .map((record) => swapNames(record, random))
      .flatMap((record) =>
        splitWindows(splitWords(record), speller, description.maxPieces).map((window) => {
          const labels = makeExample(window, labelWindow(window, record, description), random);
          return `${JSON.stringify({ ids: window.ids, shapes: window.shapes, ...labels })}\n`;
        }),
      );
    writeFileSync(join(work, file), '');
    for (let at = 0; at < lines.length; at += 10_000)
      appendFileSync(join(work, file), lines.slice(at, at + 10_000).join(''));
    return lines.length;
  });
  return { files, examples };
}
