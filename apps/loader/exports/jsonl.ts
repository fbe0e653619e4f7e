import { readRows } from '../graph/rows.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { evidenceFor } from '../reading/evidence.ts';
import { writeText } from './write.ts';

/** Every row of the graph with its `kind`. An edge carries all of its sentences, each with its attribution. */
export function exportJsonl(ledger: Ledger, path: string): Promise<void> {
  const lines = (kind: string, rows: object[]): string =>
    rows.map((row) => `${JSON.stringify({ kind, ...row })}\n`).join('');
  return writeText(path, function* () {
    for (const kind of ['entity', 'alias', 'post', 'similar'] as const)
      for (const page of readRows(ledger, kind)) yield lines(kind, page);
    for (const page of readRows(ledger, 'edge', 0, 500))
      yield lines(
        'edge',
        page.map(({ sources: _sources, ...edge }) => ({ ...edge, evidence: evidenceFor(ledger, edge) })),
      );
  });
}
