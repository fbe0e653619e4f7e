import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../infra/programs.ts';
import { DATA, RUNS, writeRecords } from './corpus.ts';
import { MAIN } from './measure.ts';

// `node dist/bench/papers.js ROW [more flags for skg train]`: trains one row of the papers' tables, then scores its test set once.

/** The data flags of `skg train`, and the test file. */
type Data = () => [flags: string[], test: string];

const file = (path: string): string => join(DATA, 'benchmarks', `${path}.json`);

/** SpERT, on which SCL-SKG builds, trains on dev too and fixes its thresholds. CARE keeps dev apart. */
const split =
  (set: string, dev: '--train' | '--dev'): Data =>
  () => [['--train', file(`${set}/train`), dev, file(`${set}/dev`)], file(`${set}/test`)];

const firstAdeFold: Data = () => {
  const read = (name: string): unknown => JSON.parse(readFileSync(file(`ade/${name}`), 'utf8'));
  const test = new Set((read('test-ids-by-fold') as number[][])[0]);
  const part = (name: string): string =>
    writeRecords(
      `ade-${name}.jsonl`,
      (read('all') as { orig_id: number }[]).filter(({ orig_id }) => test.has(orig_id) === (name === 'test')),
    );
  return [['--train', part('train')], part('test')];
};

const BERT = '--encoder google-bert/bert-base-cased';
const SCL = '--heads paper --batch 8 --head-rate 0.001';
const CARE = '--network care --batch 8 --head-rate 0.0005';

const ROWS: Record<string, [data: Data, flags: string]> = {
  'scl-conll04': [split('conll04', '--train'), `${SCL} ${BERT} --epochs 15`],
  'scl-scierc': [split('scierc', '--train'), `${SCL} --epochs 15 --undirected Compare,Conjunction`],
  'scl-ade': [firstAdeFold, `${SCL} ${BERT} --epochs 4`],
  'care-scierc': [split('scierc', '--dev'), `${CARE} --epochs 10`],
  'care-webnlg': [split('webnlg', '--dev'), `${CARE} --epochs 5`],
  ...Object.fromEntries(
    ['none', 'entity', 'relation', 'both'].map((which) => [
      `contrast-${which}`,
      [split('conll04', '--train'), `${SCL} --epochs 15 --contrast ${which}`],
    ]),
  ),
  'care-small': [split('conll04', '--dev'), `${CARE} --epochs 15`],
  'care-small-no-co-attention': [split('conll04', '--dev'), `${CARE} --epochs 15 --no-co-attention`],
};

const [name = '', ...more] = process.argv.slice(2);
const row = ROWS[name];
if (!row) console.error(`Name one of: ${Object.keys(ROWS).join(', ')}`);
else {
  const [[data, test], out] = [row[0](), join(RUNS, name)];
  const trained = run(process.execPath, [MAIN, 'train', ...data, '--out', out, ...row[1].split(' '), ...more]);
  console.error('\nOn test:');
  if (trained && run(process.execPath, [MAIN, 'evaluate', test, '--model', out])) process.exit(0);
}
process.exitCode = 1;
