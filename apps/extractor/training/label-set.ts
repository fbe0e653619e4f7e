import type { SentenceRecord } from '#shared/sentence';
import type { ModelDescription } from '../model/description.ts';
import { splitWords } from '../text/words.ts';

const FILTER_MIN_COUNT = 500;
const ALIKE_SHARE = 0.95;

type LabelSet = Pick<
  ModelDescription,
  'entityTypes' | 'relationTypes' | 'alike' | 'nesting' | 'multiRelation' | 'spanFilter'
>;

/** What the training data shows of its labels: their types, and where they never occur. */
export function learnLabelSet(records: SentenceRecord[]): LabelSet {
  const typesOf = (labels: { type: string }[]): string[] => [...new Set(labels.map(({ type }) => type))].sort();
  const repeated = records.filter(
    ({ relations }) =>
      new Set(relations.map(({ head, tail }) => `${Math.min(head, tail)} ${Math.max(head, tail)}`)).size <
      relations.length,
  );
  const ends = records.flatMap(({ entities, relations }) =>
    relations.map(({ head, tail, type }) => ({ type, same: entities[head]!.type === entities[tail]!.type })),
  );
  const isAlike = (type: string): boolean => {
    const some = ends.filter((end) => end.type === type);
    return some.filter(({ same }) => same).length >= ALIKE_SHARE * some.length;
  };
  return {
    alike: typesOf(ends).filter(isAlike),
    entityTypes: typesOf(records.flatMap((record) => record.entities)),
    relationTypes: typesOf(records.flatMap((record) => record.relations)),
    nesting: learnNesting(records),
    multiRelation: repeated.length > records.length / 100,
    spanFilter: learnSpanFilter(records),
  };
}

function learnNesting(records: SentenceRecord[]): LabelSet['nesting'] {
  const nested = records.flatMap(({ text, entities }) =>
    entities.flatMap((inner) =>
      entities
        .filter(
          (outer) =>
            outer.start <= inner.start && outer.end >= inner.end && outer.end - outer.start > inner.end - inner.start,
        )
        .map((outer) => outer.start === inner.start && /^ .*\d/.test(text.slice(inner.end, outer.end))),
    ),
  );
  if (nested.length === 0) return 'none';
  return nested.filter(Boolean).length >= 0.9 * nested.length ? 'version' : 'any';
}

function learnSpanFilter(records: SentenceRecord[]): LabelSet['spanFilter'] {
  const uses = new Map<string, { all: number; first: number; last: number }>();
  for (const record of records) {
    for (const word of splitWords(record)) {
      // Only plain words: a capital or inline code may always start a name that training lacked.
      if (word.code || /[\p{Lu}\p{N}]/u.test(word.text)) continue;
      const use = uses.get(word.text) ?? { all: 0, first: 0, last: 0 };
      uses.set(word.text, use);
      use.all++;
      if (record.entities.some(({ start }) => start === word.start)) use.first++;
      if (record.entities.some(({ end }) => end === word.end)) use.last++;
    }
  }
  const never = (side: 'first' | 'last'): string[] =>
    [...uses]
      .filter(([, use]) => use.all >= FILTER_MIN_COUNT && use[side] < use.all / 3000)
      .map(([word]) => word)
      .sort();
  return { neverFirst: never('first'), neverLast: never('last') };
}
