import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Mention, SentenceRecord } from '#shared/sentence';
import { fromTokens } from '../apps/extractor/evaluation/datasets.ts';
import { judge, scoresOf } from '../apps/extractor/evaluation/scores.ts';
import { Extractor } from '../apps/extractor/extractor.ts';
import { labelAll } from '../apps/extractor/records.ts';
import { DATA } from './corpus.ts';
import { report } from './measure.ts';

// The shipped model against the people's labels of StackOverflowNER (Tabassum et al. 2020).

const THEIRS: Record<string, string> = {
  Language: 'language',
  Library: 'library',
  Application: 'program',
  Operating_System: 'program',
  Library_Class: 'api',
  Library_Function: 'api',
  Library_Variable: 'api',
  HTML_XML_Tag: 'api',
  File_Type: 'standard',
  Algorithm: 'standard',
};
const OURS: Record<string, string> = {
  Language: 'language',
  Library: 'library',
  Framework: 'library',
  Tool: 'program',
  Platform: 'program',
  Process: 'program',
  API: 'api',
  Standard: 'standard',
};

function recordOf(lines: string[]): SentenceRecord {
  const rows = lines.map((line) => line.split('\t'));
  const spans = (column: number): Mention[] =>
    rows.flatMap((row, start) => {
      const end = rows.findIndex((other, at) => at > start && !other[column]?.startsWith('I-'));
      return row[column]?.startsWith('B-')
        ? [{ start, end: end < 0 ? rows.length : end, type: row[column].slice(2) }]
        : [];
    });
  const [labelled, markup] = [1, 3].map((column) =>
    fromTokens({ tokens: rows.map(([token]) => token!), entities: spans(column), relations: [] }),
  );
  // Our guideline leaves a call's arguments and a tag's brackets out of its name.
  const entities = labelled!.entities.map(({ start, end, type }) => {
    const [, before = '', name = ''] = /^(<\/? ?)?(.+?)( ?\(.*| ?\/?>)?$/.exec(labelled!.text.slice(start, end))!;
    return { start: start + before.length, end: start + before.length + name.length, type };
  });
  return { ...labelled!, entities, code: markup!.entities.map(({ start, end }) => [start, end]) };
}

const records = readFileSync(join(DATA, 'human-labelled/stackoverflow-ner/test.txt'), 'utf8')
  .split(/\n\s*\n/)
  .filter(
    (block) => block.trim() && !/^(Question_(ID|URL)|Answer_to_Question_ID|CODE_BLOCK|OP_BLOCK)\t/.test(block.trim()),
  )
  .map((block) => recordOf(block.trim().split('\n')));
const extractor = await Extractor.open();
const found = await labelAll(extractor, records).finally(() => extractor.close());

const mapped = (entities: Mention[], types: Record<string, string>): Mention[] =>
  entities.flatMap((entity) => (types[entity.type] ? [{ ...entity, type: types[entity.type]! }] : []));
const gold = records.map((record) => ({ ...record, entities: mapped(record.entities, THEIRS) }));
// They label a version apart, and some things under types that we lack: a prediction there is neither right nor wrong.
const predicted = found.map(({ entities }, at) => {
  const unmapped = records[at]!.entities.filter(({ type }) => !THEIRS[type]);
  return {
    relations: [],
    entities: mapped(entities, OURS).filter(
      ({ start, end }) => !unmapped.some((other) => other.start < end && start < other.end),
    ),
  };
});
const [strict, boundary] = (['strict', 'boundary'] as const).map((match) =>
  scoresOf(judge(gold, predicted, 'entities', match, [])),
);
report(
  `${records.length} sentences`,
  ['precision', 'recall', 'F1', 'gold'],
  Object.entries({ strict: strict!, boundary: boundary!, ...strict!.byType }).map(
    ([name, { precision, recall, f1, gold }]) => [name, precision, recall, f1, gold],
  ),
);
