import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../infra/programs.ts';
import { DATA, RUNS, writeRecords } from './corpus.ts';
import { MAIN } from './measure.ts';

// `node dist/bench/papers.js ROW [more flags for skg train]`: trains one row of the papers' tables, then scores its test set once.

const file = (path: string): string => join(DATA, 'benchmarks', path);
const split = (set: string) => (): string[] => ['train', 'dev', 'test'].map((part) => file(`${set}/${part}.json`));

/** ADE has no dev set, so a tenth of the first fold's training part is one. */
function adeFold(): string[] {
  const [all, [ids]] = ['all', 'test-ids-by-fold'].map((name) =>
    JSON.parse(readFileSync(file(`ade/${name}.json`), 'utf8')),
  ) as [{ orig_id: number }[], number[][]];
  const test = new Set(ids);
  const rest = all.filter(({ orig_id }) => !test.has(orig_id));
  const parts = {
    train: rest.filter((_, at) => at % 10),
    dev: rest.filter((_, at) => at % 10 === 0),
    test: all.filter(({ orig_id }) => test.has(orig_id)),
  };
  return Object.entries(parts).map(([part, records]) => writeRecords(`ade-${part}.jsonl`, records));
}

const BERT = '--encoder google-bert/bert-base-cased';
const SCIBERT = '--encoder allenai/scibert_scivocab_cased';
const SCL = '--heads paper --batch 8 --epochs 20 --head-rate 0.001';
const CARE = '--network care --batch 8 --epochs 20 --head-rate 0.0002';

const ROWS: Record<string, [files: () => string[], flags: string]> = {
  'scl-conll04': [split('conll04'), `${SCL} ${BERT}`],
  'scl-scierc': [split('scierc'), `${SCL} ${SCIBERT} --undirected Compare,Conjunction`],
  'scl-ade': [adeFold, `${SCL} ${BERT} --epochs 10`],
  'care-scierc': [split('scierc'), `${CARE} ${SCIBERT}`],
  'care-webnlg': [split('webnlg'), `${CARE} ${BERT}`],
  ...Object.fromEntries(
    ['none', 'entity', 'relation', 'both'].map((which) => [
      `contrast-${which}`,
      [split('conll04'), `${SCL} --contrast ${which}`],
    ]),
  ),
  'care-small': [split('conll04'), `${CARE} --epochs 10`],
  'care-small-no-co-attention': [split('conll04'), `${CARE} --epochs 10 --no-co-attention`],
};

const [name = '', ...more] = process.argv.slice(2);
const row = ROWS[name];
if (!row) console.error(`Name one of: ${Object.keys(ROWS).join(', ')}`);
else {
  const [[train, dev, test], out] = [row[0]() as [string, string, string], join(RUNS, name)];
  const trained = run(process.execPath, [
    MAIN,
    'train',
    '--train',
    train,
    '--dev',
    dev,
    '--out',
    out,
    ...row[1].split(' '),
    ...more,
  ]);
  console.error('\nOn test:');
  if (trained && run(process.execPath, [MAIN, 'evaluate', test, '--model', out])) process.exit(0);
}
process.exitCode = 1;
