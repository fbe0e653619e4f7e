import { thousandths } from '#shared/score';
import type { SentenceRecord } from '#shared/sentence';
import { candidateLister, inTextOrder, listPairs, spanRow } from '../model/candidates.ts';
import type { ModelDescription, NetworkName } from '../model/description.ts';
import type { Window, WindowLabels } from '../model/windows.ts';
import { type Random, sample } from './random.ts';

/** What the trainer reads: per-piece `ids` and `shapes`, and rows of label positions. */
export type Example = Record<string, number[] | number[][]>;
type ExampleMaker = (window: Window, labels: WindowLabels, random: Random) => Example;

/** A record's labels that lie inside a window, by word, with the spans in text order. Soft labels keep their chances. */
export function labelWindow(
  window: Window,
  record: SentenceRecord,
  types: Pick<ModelDescription, 'entityTypes' | 'relationTypes'>,
): WindowLabels {
  const { words } = window;
  const spans = record.entities
    .map(({ start, end, type, chances = { [type]: 1 } }, index) => ({
      index,
      first: start < words[0]!.start ? -1 : words.findIndex((word) => word.end > start),
      last: words.findIndex((word) => word.end >= end),
      type: types.entityTypes.indexOf(type),
      byType: Float32Array.from(types.entityTypes, (name) => chances[name] ?? 0),
      score: 1,
    }))
    .filter(({ first, last }) => first >= 0 && last >= first)
    .sort(inTextOrder);
  const place = (index: number): number => spans.findIndex((span) => span.index === index);
  const links = (record.chances ?? record.relations.map((triplet) => ({ ...triplet, score: 1 })))
    .map(({ head, tail, type, score }) => ({
      head: place(head),
      tail: place(tail),
      type: types.relationTypes.indexOf(type),
      score,
    }))
    .filter(({ head, tail, type }) => head >= 0 && tail >= 0 && type >= 0);
  return { spans, links };
}

function spanExamples(description: ModelDescription, negatives: number): ExampleMaker {
  const listCandidates = candidateLister(description);
  const { relationTypes, undirected } = description;
  return (window, { spans, links }, random) => {
    const unlabelled = listCandidates(window).filter((c) => !spans.some((span) => inTextOrder(span, c) === 0));
    // In soft labels a span may be more likely no name than one, and then it is in no pair.
    const names = spans.filter(({ byType }) => byType!.reduce((sum, chance) => sum + chance) >= 0.5);
    const placeOf = (span: number): number => names.indexOf(spans[span]!);
    const linksOf = (left: number, right: number) =>
      links.filter(
        ({ head, tail }) => placeOf(Math.min(head, tail)) === left && placeOf(Math.max(head, tail)) === right,
      );
    const all = listPairs(window, names);
    const unrelated = all.filter(({ left, right }) => linksOf(left, right).length === 0);
    const pairs = [...all.filter((pair) => !unrelated.includes(pair)), ...sample(unrelated, negatives, random)];
    return {
      spans: [...spans, ...sample(unlabelled, negatives, random)].map((span) => spanRow(window, span)),
      entities: spans.flatMap(({ byType }, at) =>
        [...byType!].flatMap((chance, type) => (chance > 0 ? [[at, type, thousandths(chance)]] : [])),
      ),
      pairs: pairs.map(({ row }) => row),
      relations: pairs.flatMap(({ left, right }, at) =>
        linksOf(left, right).map(({ head, tail, type, score }) => {
          const forward = head < tail || undirected.includes(relationTypes[type]!);
          return [at, forward ? type : relationTypes.length + type, thousandths(score)];
        }),
      ),
    };
  };
}

/** CARE's cells are first pieces: of a name's first and last words, and of a head and a tail. */
function tableExamples({ relationTypes, undirected }: ModelDescription): ExampleMaker {
  return ({ starts }, { spans, links }) => ({
    entities: spans.map(({ first, last, type }) => [starts[first]!, starts[last]!, type]),
    relations: links
      .filter(({ score }) => score >= 0.5)
      .map(({ head, tail, type }) => {
        const cell = [starts[spans[head]!.first]!, starts[spans[tail]!.first]!];
        return [...(undirected.includes(relationTypes[type]!) ? cell.sort((a, b) => a - b) : cell), type];
      }),
  });
}

export const EXAMPLE_MAKERS: Record<NetworkName, (description: ModelDescription, negatives: number) => ExampleMaker> = {
  'scl-skg': spanExamples,
  care: tableExamples,
  mlm: () => () => ({}),
  gate:
    () =>
    ({ starts }, { spans }) => ({
      named: spans.flatMap(({ first, last }) =>
        Array.from({ length: starts[last + 1]! - starts[first]! }, (_, at) => [starts[first]! + at]),
      ),
    }),
};
