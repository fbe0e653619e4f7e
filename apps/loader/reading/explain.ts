import { InputError } from '#shared/errors';
import type { Alias, Entity, Evidence, StatedEdge } from '#shared/graph';
import { EDGE_OF, UNDIRECTED } from '#shared/ontology';
import { inOrder } from '../graph/edges.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { sentencesFor } from './evidence.ts';
import { LedgerReader } from './reader.ts';

export interface EntityExplanation {
  entity: Entity;
  names: Pick<Alias, 'name' | 'reason'>[];
  /** The sentences that say two of its names are one. */
  consensus: Evidence[];
}

export interface EdgeExplanation {
  from: string;
  type: string;
  to: string;
  /** Absent where the statements did not make an edge. */
  edge?: StatedEdge;
  evidence: Evidence[];
}

function find(reader: LedgerReader, name: string): Entity[] {
  const entities = reader.named(name);
  if (entities.length > 0) return entities;
  const byId = reader.entity(name);
  if (byId) return [byId];
  const near = reader.search(name, 5).map((entity) => entity.name);
  throw new InputError(`no entity is called "${name}"${near.length > 0 ? `. Did you mean ${near.join(', ')}?` : ''}`);
}

/** Each entity that goes by a name, with the reason for each of its names. */
export function explainName(ledger: Ledger, name: string): EntityExplanation[] {
  const reader = new LedgerReader(ledger);
  return find(reader, name).map((entity) => ({
    entity,
    names: reader.aliases(entity.id).map(({ name, reason }) => ({ name, reason })),
    consensus: sentencesFor(ledger, entity.id, 'consensus', entity.id),
  }));
}

/** All that is stated between two names, the published edges first. */
export function explainPair(ledger: Ledger, first: string, second: string): EdgeExplanation[] {
  const reader = new LedgerReader(ledger);
  const others = find(reader, second);
  const couples = find(reader, first).flatMap((a) => others.map((b) => [a, b] as [Entity, Entity]));
  const found = couples.flatMap(([a, b]) =>
    ([...Object.entries(EDGE_OF), ['consensus', 'SAME_AS']] as [keyof typeof EDGE_OF, string][]).flatMap(
      ([relation, type]) =>
        (UNDIRECTED.has(relation) || a.id === b.id
          ? [inOrder(a, b)]
          : ([
              [a, b],
              [b, a],
            ] as const)
        ).map(
          ([from, to]): EdgeExplanation => ({
            from: from.name,
            type,
            to: to.name,
            edge: reader.edge(from.id, type, to.id),
            evidence: sentencesFor(ledger, from.id, relation, to.id),
          }),
        ),
    ),
  );
  return found
    .filter(({ evidence }) => evidence.length > 0)
    .sort((x, y) => Number(!!y.edge) - Number(!!x.edge) || y.evidence.length - x.evidence.length);
}
