import { InputError } from '#shared/errors';
import type { Score } from '#shared/score';
import { readDatasets } from '../../extractor/evaluation/datasets.ts';
import { type Evaluation, evaluate } from '../../extractor/evaluation/evaluate.ts';
import { Extractor, type ExtractorOptions } from '../../extractor/extractor.ts';
import { labelAll } from '../../extractor/records.ts';
import { Ledger } from '../../loader/ledger/ledger.ts';
import { scoreAliases } from '../../loader/reading/alias-score.ts';
import { print, printJson, table } from '../print.ts';

interface Options extends ExtractorOptions {
  data: string;
  aliases?: string;
  train?: string[];
  errors?: boolean;
  json?: boolean;
}

const COLUMNS = ['precision', 'recall', 'F1', 'gold'];
const cells = ({ precision, recall, f1, gold }: Score): unknown[] => [
  precision.toFixed(2),
  recall.toFixed(2),
  f1.toFixed(2),
  gold,
];

function describe(evaluation: Evaluation): string {
  const kinds = ['entities', 'relations'] as const;
  const overall = kinds.flatMap((kind) =>
    Object.entries(evaluation[kind]).map(([match, scores]) => [
      `${kind}, ${match}`,
      ...cells(scores),
      scores.macroF1.toFixed(2),
    ]),
  );
  const byType = kinds.flatMap((kind) =>
    Object.entries(evaluation[kind].strict.byType).map(([type, score]) => [type, ...cells(score)]),
  );
  const slices = Object.entries(evaluation.slices).flatMap(([name, slice]) =>
    kinds.map((kind) => [`${name}, ${kind}`, ...cells(slice[kind])]),
  );
  return [
    table([`${evaluation.sentences} sentences`, ...COLUMNS, 'macro F1'], overall),
    table(['strict', ...COLUMNS], [...byType, ...slices]),
  ].join('\n\n');
}

export async function evaluateModel(path: string, options: Omit<Options, 'data'>): Promise<void> {
  const gold = await readDatasets([path]);
  if (gold.every(({ entities }) => entities.length === 0))
    throw new InputError(`${path} has no labelled entities to score against`);
  const training = options.train && (await readDatasets(options.train));
  const extractor = await Extractor.open(options);
  const predicted = await labelAll(
    extractor,
    gold.map(({ text, code }) => ({ text, code })),
  ).finally(() => extractor.close());
  const evaluation = evaluate(gold, predicted, extractor.description.undirected, training);
  if (!options.errors) evaluation.mistakes = [];
  if (options.json) return printJson(evaluation);
  for (const { problem, label, sentence } of evaluation.mistakes)
    print(`${problem.padEnd(6)}  ${label}\n        ${sentence}`);
  print(describe(evaluation));
}

export async function evaluateCommand(path: string | undefined, options: Options): Promise<void> {
  if (!path === !options.aliases) throw new InputError('give either a file of labelled sentences, or --aliases FILE');
  if (path) return evaluateModel(path, options);
  const ledger = Ledger.read(options.data);
  const scores = await scoreAliases(ledger, options.aliases!).finally(() => ledger.close());
  if (options.json) return printJson(scores);
  for (const problem of options.errors ? (['falseMerges', 'missed'] as const) : [])
    for (const [a, b] of scores.graph![problem]) print(`${problem === 'missed' ? 'missed' : 'wrong '}  ${a} = ${b}`);
  print(
    table(
      ['pairs of names', ...COLUMNS],
      Object.entries(scores).map(([name, score]) => [name, ...cells(score)]),
    ),
  );
}
