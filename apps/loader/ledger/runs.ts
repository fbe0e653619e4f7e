import {
  addTally,
  type Ending,
  emptyTally,
  type GraphReport,
  type LedgerStatus,
  type Receipt,
  type RunReport,
  type Tally,
} from '#shared/loader-api';
import type { Document, FactBatch } from '#shared/messages';
import { StaleBatch, storeDocuments } from './documents.ts';
import type { Ledger } from './ledger.ts';

const FAILURES_SHOWN = 20;
const FAILURES_LISTED = 10_000;
const RUNS_KEPT = 400;
const FAILURE = "SELECT json_object('where', place, 'reason', reason) AS row FROM failures";

export function beginRun(ledger: Ledger, run: string): void {
  ledger.transaction(() => ledger.run('INSERT OR IGNORE INTO runs VALUES (?, ?, NULL)', run, Date.now()));
}

/** From here on, only this run's receipts move the source's cursor. */
export function takeCursor(ledger: Ledger, run: string, source: string, sequence: number): string | null {
  ledger.transaction(() =>
    ledger.run(
      'INSERT INTO cursors VALUES (?, ?, ?, NULL) ON CONFLICT DO UPDATE SET run = excluded.run, next = excluded.next',
      source,
      run,
      sequence,
    ),
  );
  return ledger.value<string | null>('SELECT cursor FROM cursors WHERE source = ?', source) ?? null;
}

export function receiptsOf(ledger: Ledger, run: string, sequences: number[]): Receipt[] {
  return ledger.all(
    "SELECT json_object('sequence', sequence, 'tally', json(tally)) AS row FROM receipts WHERE run = ? AND sequence IN (SELECT value FROM json_each(?))",
    run,
    JSON.stringify(sequences),
  );
}

/**
 * A batch's facts, failures and receipt are stored together or not at all, and at most once.
 * Its source's cursor moves only over an unbroken line of receipts.
 */
export function commitBatch(ledger: Ledger, batch: FactBatch): Receipt | undefined {
  const { run, sequence, source, documents, failures, filtered, sentences, notProse } = batch;
  // A job left in Redis by a run that has ended, or by another ledger's.
  if (!ledger.value('SELECT 1 FROM runs WHERE id = ? AND report IS NULL', run)) return undefined;
  const [earlier] = receiptsOf(ledger, run, [sequence]);
  if (earlier) return earlier;
  try {
    return ledger.transaction(() => {
      const tally = { ...emptyTally(), filtered, sentences, notProse, failed: failures.length };
      storeDocuments(ledger, documents, batch.model, tally);
      tally.posts = documents.length - tally.rechecked + filtered + failures.length;
      ledger.each(
        "DELETE FROM failures WHERE place IN (SELECT value->>0 FROM json_each(?1) WHERE value->>1 OR value->>2 >= document->>'edited')",
        documents.map(({ key, deleted, edited }) => [key, deleted !== undefined, edited]),
      );
      ledger.each(
        'INSERT OR REPLACE INTO failures SELECT value->>0, value->>1, ?2, value->>2 FROM json_each(?1)',
        failures.map(({ where, reason, document }) => [where, reason, document ? JSON.stringify(document) : null]),
        run,
      );
      ledger.run(
        'INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?)',
        run,
        sequence,
        source,
        batch.cursor,
        batch.model,
        JSON.stringify(tally),
      );
      const advance = `UPDATE cursors SET next = next + 1, cursor = receipts.cursor FROM receipts
        WHERE cursors.source = ? AND receipts.source = cursors.source AND receipts.run = cursors.run AND receipts.sequence = cursors.next`;
      while (ledger.run(advance, source) > 0);
      return { sequence, tally };
    });
  } catch (error) {
    if (error instanceof StaleBatch) return undefined;
    throw error;
  }
}

export function reportOf(ledger: Ledger, run: string): RunReport | undefined {
  return ledger.all<RunReport>('SELECT report AS row FROM runs WHERE id = ? AND report IS NOT NULL', run)[0];
}

/** The run's receipts give way to its report. */
export function closeRun(
  ledger: Ledger,
  run: string,
  outcome: Ending & GraphReport & Pick<RunReport, 'sinkError'>,
): RunReport {
  const started = ledger.value<number>('SELECT started FROM runs WHERE id = ?', run) ?? Date.now();
  const report: RunReport = {
    run,
    started: new Date(started).toISOString(),
    seconds: (Date.now() - started) / 1000,
    ...ledger.all<Tally>('SELECT tally AS row FROM receipts WHERE run = ?', run).reduce(addTally, emptyTally()),
    ...outcome,
    models: ledger.all('SELECT DISTINCT json_quote(model) AS row FROM receipts WHERE run = ? ORDER BY model', run),
    failures: ledger.all(`${FAILURE} WHERE run = ? ORDER BY rowid LIMIT ?`, run, FAILURES_SHOWN),
  };
  ledger.transaction(() => {
    ledger.run('UPDATE runs SET report = ? WHERE id = ?', JSON.stringify(report), run);
    ledger.run('DELETE FROM runs WHERE id NOT IN (SELECT id FROM runs ORDER BY started DESC LIMIT ?)', RUNS_KEPT);
    ledger.run('DELETE FROM receipts WHERE run NOT IN (SELECT id FROM runs WHERE report IS NULL)');
    ledger.run('DELETE FROM cursors WHERE run = ? AND cursor IS NULL', run);
    // An unreadable row cannot be retried, and its file may be mended or gone by the next run.
    ledger.run(
      'DELETE FROM failures WHERE document IS NULL AND run IN (SELECT id FROM runs WHERE report IS NOT NULL AND id != ?)',
      run,
    );
  });
  return report;
}

export function setAside(ledger: Ledger, after: string, limit: number): Document[] {
  return ledger.all(
    'SELECT document AS row FROM failures WHERE document IS NOT NULL AND place > ? ORDER BY place LIMIT ?',
    after,
    limit,
  );
}

export function statusOf(ledger: Ledger): LedgerStatus {
  return {
    ledger: ledger.id,
    posts: ledger.value<number>('SELECT count(model) FROM documents')!,
    ...ledger.size,
    cursors: Object.fromEntries(
      ledger.all<[string, string]>('SELECT json_array(source, cursor) AS row FROM cursors WHERE cursor IS NOT NULL'),
    ),
    failed: ledger.value<number>('SELECT count(*) FROM failures')!,
    failures: ledger.all(`${FAILURE} ORDER BY rowid LIMIT ?`, FAILURES_LISTED),
    lastRun:
      ledger.all<RunReport>(
        'SELECT report AS row FROM runs WHERE report IS NOT NULL ORDER BY started DESC LIMIT 1',
      )[0] ?? null,
  };
}
