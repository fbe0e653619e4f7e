import type { Change, Fact, GraphReport } from '#shared/loader-api';
import type { Ledger } from '../ledger/ledger.ts';
import type { Diff } from './rows.ts';

const TOP_FACTS = 10;

type Changes = Pick<GraphReport, 'changes' | 'topNewFacts'>;
const NO_CHANGE: Change = { added: 0, removed: 0 };

/** The size of the graph, and what the publishes since the last report have changed. `last` starts the next report afresh. */
export function graphReport(ledger: Ledger, last = false): GraphReport {
  const report = {
    ...ledger.size,
    ...(ledger.meta<Changes>('changes') ?? {
      changes: { entities: NO_CHANGE, edges: NO_CHANGE, merges: NO_CHANGE },
      topNewFacts: [],
    }),
  };
  if (last) ledger.transaction(() => ledger.run("DELETE FROM meta WHERE key = 'changes'"));
  return report;
}

/** Adds this diff to what the next run's report will say. */
export function record(ledger: Ledger, diff: Diff, entities: number): void {
  const before = graphReport(ledger);
  const plus = (a: Change, b: Change): Change => ({ added: a.added + b.added, removed: a.removed + b.removed });
  const facts = ledger.all<Fact>(
    `SELECT json_object('from', head.body->>'name', 'type', edge.body->>'type', 'to', tail.body->>'name', 'support', edge.body->>'support', 'evidence', edge.body->>'$.evidence[0]') AS row
     FROM (SELECT * FROM graph WHERE kind = 'edge' AND diff = ? AND added = ? AND body IS NOT NULL ORDER BY rank DESC, key LIMIT ?) AS edge
     CROSS JOIN graph AS head ON head.kind = 'entity' AND head.key = edge.a CROSS JOIN graph AS tail ON tail.kind = 'entity' AND tail.key = edge.b`,
    diff.number,
    diff.time,
    TOP_FACTS,
  );
  ledger.setMeta('changes', {
    changes: {
      entities: plus(before.changes.entities, diff.count('entity')),
      edges: plus(before.changes.edges, diff.count('edge')),
      merges: plus(before.changes.merges, diff.count('alias', 'rank')),
    },
    topNewFacts: [...before.topNewFacts, ...facts].sort((a, b) => b.support - a.support).slice(0, TOP_FACTS),
  } satisfies Changes);
  ledger.setMeta('size', {
    entities,
    relations: ledger.value("SELECT count(*) FROM graph WHERE kind = 'edge' AND body IS NOT NULL"),
  });
  const years = ledger.all<[number, number]>(
    'SELECT json_array(year, posts) AS row FROM years WHERE posts > 0 ORDER BY year',
  );
  const published = facts.length > 0 ? diff.time : (ledger.meta<{ published: string }>('timeline')?.published ?? '');
  ledger.setMeta('timeline', {
    published,
    years: years.map(([year]) => year),
    postsByYear: years.map(([, posts]) => posts),
  });
  ledger.setMeta('diff', diff.number);
  ledger.setMeta('published', Date.parse(diff.time));
}
