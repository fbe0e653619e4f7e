import type { Evidence, StatedEdge } from '#shared/graph';
import { isoTime } from '#shared/graph';
import { siteUrl, urlOf } from '#shared/keys';
import type { Heading } from '#shared/messages';
import { EDGE_OF, RELATION_TYPES, type RelationType, UNDIRECTED } from '#shared/ontology';
import { authorOf, licenseOf } from '../graph/posts.ts';
import type { Details } from '../ledger/documents.ts';
import type { Ledger } from '../ledger/ledger.ts';

type Row = [
  head: string,
  tail: string,
  score: number,
  quote: string,
  site: string,
  kind: Heading['kind'],
  ref: string,
  created: number | null,
  details: Details,
];

const STATED = `SELECT heads.text AS head, tails.text AS tail, triplets.score, quote, document
  FROM names AS heads CROSS JOIN triplets ON triplets.head = heads.id CROSS JOIN names AS tails ON tails.id = triplets.tail WHERE triplets.type = ?3`;

/** Every sentence in the ledger that puts two entities in a relation, in the graph or not, the surest first. */
export function sentencesFor(ledger: Ledger, from: string, type: RelationType, to: string, limit = -1): Evidence[] {
  const rows = ledger.all<Row>(
    `SELECT json_array(head, tail, score, quote, site, kind, ref, created, json(details)) AS row FROM (
       ${STATED} AND heads.entity = ?1 AND +tails.entity = ?2 UNION ALL ${STATED} AND ?4 AND heads.entity = ?2 AND +tails.entity = ?1)
     CROSS JOIN documents ON documents.id = document WHERE details IS NOT NULL ORDER BY score DESC, length(quote), key LIMIT ?5`,
    from,
    to,
    type,
    Number(UNDIRECTED.has(type) && from !== to),
    limit,
  );
  return rows.map(([head, tail, score, sentence, site, kind, ref, created, details]) => ({
    head,
    tail,
    sentence,
    score: score / 1000,
    url: urlOf({ site, kind, ref }),
    author: authorOf(details),
    authorUrl: details.authorId === undefined ? undefined : `${siteUrl(site)}/users/${details.authorId}`,
    license: licenseOf(details, created),
    created: created === null ? undefined : isoTime(created),
  }));
}

export function evidenceFor(
  ledger: Ledger,
  { from, type, to }: Pick<StatedEdge, 'from' | 'type' | 'to'>,
  limit = -1,
): Evidence[] {
  const relation = RELATION_TYPES.find((relation) => relation !== 'consensus' && EDGE_OF[relation] === type);
  return relation ? sentencesFor(ledger, from, relation, to, limit) : [];
}
