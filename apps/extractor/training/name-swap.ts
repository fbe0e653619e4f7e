import type { Mention, SentenceRecord } from '#shared/sentence';
import type { Random } from './random.ts';

const nameOf = (record: SentenceRecord, { start, end }: Mention): string => record.text.slice(start, end);
const overlap = (a: Mention, b: Mention): boolean => a !== b && a.start < b.end && b.start < a.end;

/**
 * Swaps a share of the names for others of their type, so that the network must read the context.
 * Every distinct name is equally likely, which favours rare ones. Synonyms are left alone, since
 * their spellings are the evidence. Soft labels say how a teacher took that very name, so they stay too.
 */
export function nameSwapper(
  records: SentenceRecord[],
  share: number,
): (record: SentenceRecord, random: Random) => SentenceRecord {
  const plain = (record: SentenceRecord): Mention[] =>
    record.entities.filter((entity) => !record.entities.some((other) => overlap(entity, other)));
  const names = new Map<string, Set<string>>();
  for (const record of records.filter(({ chances }) => !chances)) {
    for (const entity of plain(record)) names.getOrInsert(entity.type, new Set()).add(nameOf(record, entity));
  }
  const pools = new Map([...names].map(([type, pool]) => [type, [...pool]]));

  return (record, random) => {
    if (record.chances) return record;
    const synonyms = record.relations.filter((r) => r.type === 'consensus').flatMap((r) => [r.head, r.tail]);
    const swaps = new Map<string, string | undefined>(
      synonyms.map((at) => [nameOf(record, record.entities[at]!), undefined]),
    );
    let swapped = record;
    for (const entity of plain(record).sort((a, b) => b.start - a.start)) {
      const name = nameOf(record, entity);
      const pool = pools.get(entity.type)!;
      if (!swaps.has(name)) swaps.set(name, random() < share ? pool[Math.floor(random() * pool.length)] : undefined);
      const other = swaps.get(name);
      if (other !== undefined) swapped = replace(swapped, entity, other);
    }
    return swapped;
  };
}

function replace(record: SentenceRecord, { start, end }: Mention, name: string): SentenceRecord {
  const move = (at: number): number => (at >= end ? at + name.length - (end - start) : Math.min(at, start));
  return {
    ...record,
    text: record.text.slice(0, start) + name + record.text.slice(end),
    code: record.code.map(([from, to]) => [move(from), move(to)]),
    entities: record.entities.map((entity) => ({ ...entity, start: move(entity.start), end: move(entity.end) })),
  };
}
