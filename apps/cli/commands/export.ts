import { codeOf, InputError, messageOf } from '#shared/errors';
import { log } from '#shared/log';
import { exportBloom } from '../../loader/exports/bloom.ts';
import { exportCsv } from '../../loader/exports/csv.ts';
import { exportGraphml } from '../../loader/exports/graphml.ts';
import { exportJsonl } from '../../loader/exports/jsonl.ts';
import { Ledger } from '../../loader/ledger/ledger.ts';

const EXPORTS = { csv: exportCsv, graphml: exportGraphml, jsonl: exportJsonl };

export async function exportGraph({
  format,
  out,
  data,
}: {
  format: keyof typeof EXPORTS | 'bloom';
  out: string;
  data: string;
}): Promise<void> {
  if (format === 'csv' && out === '-') throw new InputError('CSV is several files: name their folder with --out');
  const ledger = format === 'bloom' ? undefined : Ledger.read(data);
  try {
    await (format === 'bloom' ? exportBloom(out) : ledger!.consistently(() => EXPORTS[format](ledger!, out)));
  } catch (error) {
    throw /^E(NOENT|ACCES|ISDIR|NOTDIR|EXIST|ROFS)$/.test(codeOf(error))
      ? new InputError(`cannot write ${out}: ${messageOf(error).split(',')[0]}`)
      : error;
  } finally {
    ledger?.close();
  }
  if (out !== '-') log('info', `Wrote ${out}`);
}
