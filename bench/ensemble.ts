import { ranked } from '#shared/ordering';
import type { Mention, SentenceRecord } from '#shared/sentence';
import { readRecords, writeRecords } from './corpus.ts';

// `node dist/bench/ensemble.js LARGE SMALL`: the mean of two models' soft records of the same sentences.

/** Chosen on dev. The large model is the less sure of itself, so it gets a little more. */
const WEIGHTS = [0.55, 0.45];

const extentOf = ({ start, end }: Mention): string => `${start} ${end}`;

function mean(records: SentenceRecord[]): SentenceRecord {
  const votes = records.flatMap(({ entities }, model) => entities.map((entity) => ({ entity, model })));
  const found = [...Map.groupBy(votes, ({ entity }) => extentOf(entity)).values()];
  const entities = found.map((group): Mention => {
    const types = ranked(
      group.flatMap(({ entity, model }) =>
        Object.entries(entity.chances!).map(([type, chance]) => ({ type, chance: chance * WEIGHTS[model]! })),
      ),
      ({ type }) => type,
      ({ chance }) => chance,
    );
    return { ...group[0]!.entity, type: types[0]![0], chances: Object.fromEntries(types) };
  });
  const placeOf = (entity: Mention): number => entities.map(extentOf).indexOf(extentOf(entity));
  const said = records.flatMap((record, model) =>
    record.chances!.map((triplet) => {
      const [head, tail] = [triplet.head, triplet.tail].map((at) => placeOf(record.entities[at]!)) as [number, number];
      // Only a model that found both names has a say on their relation.
      const voters = WEIGHTS.filter((_, n) => [head, tail].every((at) => found[at]!.some((vote) => vote.model === n)));
      const share = WEIGHTS[model]! / voters.reduce((sum, weight) => sum + weight);
      return { ...triplet, head, tail, score: triplet.score * share };
    }),
  );
  const chances = [...Map.groupBy(said, ({ head, tail, type }) => `${head} ${tail} ${type}`).values()].map((group) => ({
    ...group[0]!,
    score: Math.min(
      1,
      group.reduce((sum, { score }) => sum + score, 0),
    ),
  }));
  return { ...records[0]!, entities, relations: chances.filter(({ score }) => score > 0.5), chances };
}

const [large, small] = await Promise.all(process.argv.slice(2).map(readRecords<SentenceRecord>));
const means = large!.map((record, at) => mean([record, small![at]!]));
console.log(`${means.length} sentences in ${writeRecords('ensemble.jsonl', means)}`);
