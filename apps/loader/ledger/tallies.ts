import { urlOf } from '#shared/keys';
import type { EntityType, RelationType } from '#shared/ontology';
import type { Counts, Name, Pair, Wiki } from '../resolve/counts.ts';
import type { Ledger } from './ledger.ts';

export interface StoredName extends Name {
  id: number;
  /** Its counts have changed since the last publish. */
  dirty: boolean;
  /** The entity that it was last published under. */
  entity: string | null;
  role: string | null;
}

export interface StoredPair extends Pair<StoredName> {
  dirty: boolean;
}

export interface StoredCounts extends Counts {
  names: StoredName[];
  pairs: StoredPair[];
}

/** Everything that resolution reads. Names and pairs that have just lost their last post are still here, at zero. */
export function readCounts(ledger: Ledger): StoredCounts {
  const names = new Map<number, StoredName>();
  const namePages = ledger.pages<
    [number, string, EntityType, string, number, number, number, string | null, string | null]
  >(
    'SELECT json_array(id, text, type, scope, posts, weight, dirty, entity, role) AS row FROM names WHERE id > ? ORDER BY id LIMIT 100000',
    0,
  );
  for (const page of namePages)
    for (const [id, text, type, scope, posts, weight, dirty, entity, role] of page)
      names.set(id, { id, text, type, scope, posts, weight, dirty: dirty === 1, entity, role });

  const pairs: StoredPair[] = [];
  const lastName = ledger.value<number | null>('SELECT max(id) FROM names') ?? 0;
  for (let from = 0; from <= lastName; from += 10_000) {
    const page = ledger.all<[number, number, RelationType, number, number, number]>(
      'SELECT json_array(head, tail, type, posts, weight, dirty) AS row FROM pairs WHERE head >= ?1 AND head < ?1 + 10000',
      from,
    );
    for (const [head, tail, type, posts, weight, dirty] of page)
      pairs.push({ head: names.get(head)!, tail: names.get(tail)!, type, posts, weight, dirty: dirty === 1 });
  }

  // A wiki's subject is the first name of its first sentence; of names that start together, the longest.
  const wikis = ledger
    .all<[string, string, string, string | null, [number, number, EntityType][] | null]>(
      `SELECT json_array(site, ref, details->>'summary', findings->>'$[0].text', findings->'$[0].entities') AS row
       FROM documents WHERE kind IN ('wiki', 'synonym') AND kind = 'wiki' AND details->>'summary' IS NOT NULL`,
    )
    .map(([site, tag, summary, text, entities]): Wiki => {
      const first = text === summary ? entities?.findLast(([start]) => start === entities[0]![0]) : undefined;
      const subject =
        first && first[0] <= 'The '.length ? { text: summary.slice(first[0], first[1]), type: first[2] } : undefined;
      return { tag, summary, subject, url: urlOf({ site, kind: 'wiki', ref: tag }) };
    });
  const synonyms = ledger.all<[string, string]>(
    "SELECT json_array(ref, details->>'parent') AS row FROM documents WHERE kind IN ('wiki', 'synonym') AND kind = 'synonym'",
  );
  return { names: [...names.values()], pairs, wikis, synonyms };
}
