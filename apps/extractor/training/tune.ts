import type { Labels, SentenceRecord } from '#shared/sentence';
import { judge, type Kind, type Match, scoreOf, type Verdict } from '../evaluation/scores.ts';
import { logit } from '../model/decode.ts';
import type { Calibration } from '../model/description.ts';
import type { Model } from '../model/model.ts';

const ENTITY_THRESHOLDS = [0.5, 0.35, 0.65, 0.8];
const RELATION_THRESHOLDS = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8];
const FEWEST_TO_CALIBRATE = 100;
/** The share of dev's names that may lie in sentences which the gate passes over. */
const GATE_LOSS = 0.002;

/** Platt scaling, by Newton's method with a light pull towards leaving scores as they are. */
export function fitCalibration(samples: Pick<Verdict, 'score' | 'right'>[]): Calibration {
  if (samples.length < FEWEST_TO_CALIBRATE) return [1, 0];
  let [slope, shift] = [0, 0];
  for (let round = 0; round < 50; round++) {
    let [ga, gb, haa, hab, hbb] = [slope - 1, shift, 1, 0, 1];
    for (const { score, right } of samples) {
      const x = logit(score);
      const p = 1 / (1 + Math.exp(-(slope * x + shift)));
      const [error, weight] = [p - Number(right), p * (1 - p)];
      [ga, gb, haa, hab, hbb] = [ga + error * x, gb + error, haa + weight * x * x, hab + weight * x, hbb + weight];
    }
    const determinant = haa * hbb - hab * hab;
    slope -= (hbb * ga - hab * gb) / determinant;
    shift -= (haa * gb - hab * ga) / determinant;
  }
  return [Number(slope.toFixed(4)), Number(shift.toFixed(4))];
}

/**
 * Sets the model's thresholds for the best strict F1 on dev, then calibrates its scores. A score is
 * the chance that the names (and the relation) are right, types aside, since the graph votes on types.
 */
export async function tuneThresholds(model: Model, dev: SentenceRecord[]): Promise<void> {
  const { description } = model;
  const verdicts = (labels: Labels[], kind: Kind, match: Match): Verdict[] =>
    judge(dev, labels, kind, match, description.undirected);
  description.calibration = { entity: [1, 0], relation: [1, 0] };
  let best = { total: -1, entity: 0, relation: 0, labels: [] as Labels[] };
  for (const entity of ENTITY_THRESHOLDS) {
    description.thresholds = { entity, relation: Math.min(...RELATION_THRESHOLDS) };
    const all = await model.predict(dev);
    for (const relation of RELATION_THRESHOLDS) {
      const labels = all.map(({ entities, relations }) => ({
        entities,
        relations: relations.filter(({ score }) => score! >= relation),
      }));
      const total =
        scoreOf(verdicts(labels, 'entities', 'strict')).f1 + scoreOf(verdicts(labels, 'relations', 'strict')).f1;
      if (total > best.total) best = { total, entity, relation, labels };
    }
  }
  const fit = (kind: Kind): Calibration =>
    fitCalibration(verdicts(best.labels, kind, 'boundary').filter(({ side }) => side === 'predicted'));
  description.thresholds = { entity: best.entity, relation: best.relation };
  description.calibration = { entity: fit('entities'), relation: fit('relations') };
}

/** Sets the gate as high as it can stand while losing next to none of the names that the model gets right. */
export async function tuneGate(model: Model, dev: SentenceRecord[]): Promise<void> {
  const { description } = model;
  description.thresholds.gate = 0;
  const found = judge(dev, await model.predict(dev), 'entities', 'strict', []).filter(
    ({ side, right }) => side === 'gold' && right,
  );
  const worth: number[] = [];
  for (const record of dev) worth.push(Math.max(0, ...(await model.worth(model.windowsOf(record)))));
  const chances = found.map(({ sentence }) => worth[sentence]!).sort((a, b) => a - b);
  description.thresholds.gate = Math.min(
    0.5,
    Math.floor(1000 * (chances[Math.floor(GATE_LOSS * chances.length)] ?? 0)) / 1000,
  );
}
