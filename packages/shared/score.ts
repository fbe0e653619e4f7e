/** Percentages, and the counts behind them. */
export interface Score {
  precision: number;
  recall: number;
  f1: number;
  gold: number;
  predicted: number;
}

export const percent = (share: number): number => Math.round(share * 10_000) / 100;

/** A chance as a whole number, which adds up exactly in any order. */
export const thousandths = (chance: number): number => Math.round(1000 * chance);

export function scoreCounts(predictedRight: number, predicted: number, goldRight: number, gold: number): Score {
  const precision = predictedRight / (predicted || 1);
  const recall = goldRight / (gold || 1);
  return {
    precision: percent(precision),
    recall: percent(recall),
    f1: percent((2 * precision * recall) / (precision + recall || 1)),
    gold,
    predicted,
  };
}
