import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '#shared/errors';

export const MODEL_FORMAT = 1;

export type NetworkName = 'scl-skg' | 'care' | 'mlm' | 'gate';

export interface EncoderSizes {
  /** BERT if absent. */
  family?: 'bert' | 'modernbert';
  vocabulary: number;
  shapes: number;
  positions: number;
  width: number;
  inner: number;
  heads: number;
  layers: number;
  epsilon: number;
}

/** Platt scaling: a score s is reported as sigmoid(slope × logit(s) + shift). */
export type Calibration = [slope: number, shift: number];

/** A model folder's model.json. */
export interface ModelDescription {
  format: number;
  /** A hash of everything that decides the model's answers. */
  id: string;
  architecture: { network: NetworkName; encoder: EncoderSizes; settings: Record<string, string | number | boolean> };
  entityTypes: string[];
  relationTypes: string[];
  undirected: string[];
  /** Relation types whose two names nearly always have one type. */
  alike: string[];
  /** Which names may lie inside others: `version` allows only "iOS" in "iOS 7". */
  nesting: 'none' | 'version' | 'any';
  /** Whether one pair of entities can hold several relations. */
  multiRelation: boolean;
  maxPieces: number;
  maxSpanWords: number;
  /** Words of little meaning: common in the training data, yet never a name's first or last. */
  spanFilter: { neverFirst: string[]; neverLast: string[] };
  thresholds: { entity: number; relation: number; gate?: number };
  calibration: { entity: Calibration; relation: Calibration };
}

export function readModelFile<T>(folder: string, file: string): T {
  try {
    return JSON.parse(readFileSync(join(folder, file), 'utf8')) as T;
  } catch (error) {
    throw new InputError(`${folder} is not a model folder: ${messageOf(error)}`);
  }
}

export function readDescription(folder: string): ModelDescription {
  const description = readModelFile<ModelDescription>(folder, 'model.json');
  if (description.format !== MODEL_FORMAT) {
    throw new InputError(
      `the model in ${folder} has format ${description.format}; this skg reads format ${MODEL_FORMAT}`,
    );
  }
  return description;
}
