import { percent, type Score, scoreCounts } from '#shared/score';
import type { Labels, Mention, SentenceRecord } from '#shared/sentence';

export interface Scores extends Score {
  macroF1: number;
  byType: Record<string, Score>;
}

export type Kind = 'entities' | 'relations';
/** Strict asks for the entities' types as well as their offsets. */
export type Match = 'strict' | 'boundary';

/** One gold or predicted label, and whether the other side has it too. */
export interface Verdict {
  sentence: number;
  side: 'gold' | 'predicted';
  type: string;
  right: boolean;
  score: number;
  /** The entity, or the head and tail. */
  mentions: Mention[];
}

type Item = Omit<Verdict, 'sentence' | 'side' | 'right'>;

/** An undirected relation is put in text order, and counted once. */
function itemsOf(labels: Labels, kind: Kind, match: Match, undirected: string[]): Map<string, Item> {
  const id = ({ start, end, type }: Mention): string => `${start}-${end}${match === 'strict' ? type : ''}`;
  if (kind === 'entities')
    return new Map(labels.entities.map((e) => [id(e), { type: e.type, score: e.score ?? 1, mentions: [e] }]));
  return new Map(
    labels.relations.map(({ head, tail, type, score = 1 }) => {
      const mentions = [labels.entities[head]!, labels.entities[tail]!];
      if (undirected.includes(type)) mentions.sort((a, b) => a.start - b.start || a.end - b.end);
      return [`${mentions.map(id).join(' ')} ${type}`, { type, score, mentions }];
    }),
  );
}

export function judge(
  gold: SentenceRecord[],
  predicted: Labels[],
  kind: Kind,
  match: Match,
  undirected: string[],
): Verdict[] {
  return gold.flatMap((record, sentence) => {
    const wanted = itemsOf(record, kind, match, undirected);
    const found = itemsOf(predicted[sentence]!, kind, match, undirected);
    return [
      ...[...wanted].map(([id, item]): Verdict => ({ ...item, sentence, side: 'gold', right: found.has(id) })),
      ...[...found].map(([id, item]): Verdict => ({ ...item, sentence, side: 'predicted', right: wanted.has(id) })),
    ];
  });
}

export function scoreOf(verdicts: Verdict[]): Score {
  const count = (side: Verdict['side']): [number, number] => {
    const all = verdicts.filter((verdict) => verdict.side === side);
    return [all.filter(({ right }) => right).length, all.length];
  };
  return scoreCounts(...count('predicted'), ...count('gold'));
}

export function scoresOf(verdicts: Verdict[]): Scores {
  const types = [...new Set(verdicts.map(({ type }) => type))].sort();
  const byType = Object.fromEntries(
    types.map((type) => [type, scoreOf(verdicts.filter((verdict) => verdict.type === type))]),
  );
  const macro = types.reduce((sum, type) => sum + byType[type]!.f1, 0) / (types.length || 1);
  return { ...scoreOf(verdicts), macroF1: percent(macro / 100), byType };
}
