import { once } from 'node:events';
import { parseLines } from '#shared/files';
import { printable } from '#shared/log';
import type { Sentence, SentenceRecord } from '#shared/sentence';
import { Extractor, type ExtractorOptions } from '../../extractor/extractor.ts';
import { labelSentences, sentenceOfJson, sentencesOfLine } from '../../extractor/records.ts';

function describe({ text, entities, relations }: SentenceRecord): string {
  const names = entities.map(({ start, end }) => text.slice(start, end));
  return printable(
    [
      text,
      ...entities.map(({ type, score }, at) => `  ${names[at]}: ${type} (${score?.toFixed(2)})`),
      ...relations.map(
        ({ head, tail, type, score }) => `  ${names[head]} -${type}-> ${names[tail]} (${score?.toFixed(2)})`,
      ),
    ].join('\n'),
  );
}

export async function extract(
  path: string,
  options: ExtractorOptions & { jsonl?: boolean; json?: boolean },
): Promise<void> {
  const extractor = await Extractor.open(options);
  async function* sentences(): AsyncGenerator<Sentence[]> {
    for await (const lines of parseLines(path, options.jsonl ? (line) => [sentenceOfJson(line)] : sentencesOfLine))
      yield lines.flat();
  }
  try {
    for await (const records of labelSentences(extractor, sentences())) {
      const text = records
        .map((record) => `${options.jsonl || options.json ? JSON.stringify(record) : describe(record)}\n`)
        .join('');
      if (!process.stdout.write(text)) await once(process.stdout, 'drain');
    }
  } finally {
    await extractor.close();
  }
}
