import { byText, ranked } from '#shared/ordering';
import type { Ledger } from '../ledger/ledger.ts';
import type { StoredName } from '../ledger/tallies.ts';
import type { Resolved } from '../resolve/resolve.ts';
import { spellingKey } from '../resolve/spelling.ts';

export interface Node extends Resolved {
  id: string;
}

const slug = (text: string): string => text.toLowerCase().replace(/\s+/g, '-').slice(0, 80).toWellFormed();

/**
 * Gives each entity its id. An old id goes to the entity with the largest share of its names, so
 * the larger part keeps it in a split; of several, an entity keeps the oldest, and the rest are merges.
 */
export function assignIds(
  ledger: Ledger,
  entities: Resolved[],
  names: StoredName[],
  entityOf: Map<StoredName, Resolved>,
): { ids: Map<Resolved, string>; merges: Map<string, string> } {
  const history = new Map(
    ledger
      .all<[string, string, number, string | null]>(
        "SELECT json_array(key, added, body IS NOT NULL, b) AS row FROM graph WHERE kind = 'entity'",
      )
      .map(([id, added, alive, into]) => [id, { added, alive, into }]),
  );
  const places = new Map(entities.map((entity, at) => [entity, at]));
  // A name whose last post was edited, or which a new model types otherwise, hands its id to its spelling.
  const orphans = new Set(
    names.filter(({ posts, entity }) => posts === 0 && entity).map(({ text }) => spellingKey(text)),
  );
  const heirs = Map.groupBy(
    orphans.size > 0
      ? names.filter((name) => !name.entity && entityOf.has(name) && orphans.has(spellingKey(name.text)))
      : [],
    ({ text }) => spellingKey(text),
  );
  const heirOf = (name: StoredName): Resolved | undefined =>
    entityOf.get(name.posts > 0 ? name : (heirs.get(spellingKey(name.text))?.[0] ?? name));

  const claims = new Map<Resolved, { id: string; share: number }[]>();
  for (const [id, former] of Map.groupBy(
    names.filter((name) => name.entity && heirOf(name)),
    ({ entity }) => entity!,
  )) {
    const [place, share] = ranked(
      former,
      (name) => String(places.get(heirOf(name)!)),
      ({ posts }) => posts,
    )[0]!;
    const heir = entities[Number(place)]!;
    claims.getOrInsert(heir, []).push({ id, share });
  }

  const ids = new Map<Resolved, string>();
  const merges = new Map<string, string>();
  for (const [entity, claimed] of claims) {
    const [kept, ...others] = claimed.sort(
      (a, b) => byText(history.get(a.id)!.added, history.get(b.id)!.added) || b.share - a.share || byText(a.id, b.id),
    );
    ids.set(entity, kept!.id);
    for (const { id } of others) merges.set(id, kept!.id);
  }
  // New ids are made from names, so that a rebuilt ledger gives most entities the ids that they had.
  const given = new Set<string>();
  for (const entity of entities.filter((entity) => !ids.has(entity))) {
    const base = slug(entity.scope ? `${entity.name}~${entity.scope}` : entity.name);
    let id = base;
    for (let n = 2; given.has(id) || history.get(id)?.alive; n++) id = `${base}~${n}`;
    ids.set(entity, id);
    given.add(id);
  }
  return { ids, merges };
}
