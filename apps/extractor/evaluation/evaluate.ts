import type { Score } from '#shared/score';
import type { Labels, Mention } from '#shared/sentence';
import type { LabelledRecord } from './datasets.ts';
import { judge, type Kind, type Match, type Scores, scoreOf, scoresOf, type Verdict } from './scores.ts';

export interface Mistake {
  sentence: string;
  kind: Kind;
  problem: 'missed' | 'wrong';
  label: string;
}

export interface Evaluation extends Record<Kind, Record<Match, Scores>> {
  sentences: number;
  /** Strict scores by each record's `stratum`, and on names that the training data lacks. */
  slices: Record<string, Record<Kind, Score>>;
  mistakes: Mistake[];
}

export function evaluate(
  gold: LabelledRecord[],
  predicted: Labels[],
  undirected: string[],
  training?: LabelledRecord[],
): Evaluation {
  const verdicts = (kind: Kind, match: Match): Verdict[] => judge(gold, predicted, kind, match, undirected);
  const strict = { entities: verdicts('entities', 'strict'), relations: verdicts('relations', 'strict') };
  const both = (kind: Kind) => ({ strict: scoresOf(strict[kind]), boundary: scoresOf(verdicts(kind, 'boundary')) });
  const slice = (keep: (verdict: Verdict) => boolean) => ({
    entities: scoreOf(strict.entities.filter(keep)),
    relations: scoreOf(strict.relations.filter(keep)),
  });
  const nameIn = ({ text }: LabelledRecord, { start, end }: Mention): string => text.slice(start, end);

  const slices: Evaluation['slices'] = {};
  for (const stratum of [...new Set(gold.flatMap((record) => record.stratum ?? []))].sort()) {
    slices[stratum] = slice(({ sentence }) => gold[sentence]!.stratum === stratum);
  }
  if (training) {
    const known = new Set(
      training.flatMap((record) => record.entities.map((entity) => nameIn(record, entity).toLowerCase())),
    );
    slices['unseen names'] = slice(({ sentence, mentions }) =>
      mentions.some((m) => !known.has(nameIn(gold[sentence]!, m).toLowerCase())),
    );
  }
  const mistakes = (['entities', 'relations'] as const).flatMap((kind) =>
    strict[kind]
      .filter(({ right }) => !right)
      .map(
        ({ sentence, side, type, mentions }): Mistake => ({
          sentence: gold[sentence]!.text,
          kind,
          problem: side === 'gold' ? 'missed' : 'wrong',
          label: mentions.map((mention) => `${nameIn(gold[sentence]!, mention)} (${mention.type})`).join(` -${type}- `),
        }),
      ),
  );
  return { sentences: gold.length, entities: both('entities'), relations: both('relations'), slices, mistakes };
}
