import { InputError } from '#shared/errors';
import { LIMITS } from '#shared/limits';
import type { Range, Sentence, SentenceRecord } from '#shared/sentence';
import type { Extractor } from './extractor.ts';
import { plainParagraph, splitSentences } from './text/sentences.ts';

const GROUP = 200;

function withinLimit(text: string): string {
  if (text.length > LIMITS.postCharacters)
    throw new InputError(`the text has ${text.length} characters; the limit is ${LIMITS.postCharacters}`);
  return text;
}

/** A line of plain text as sentences. What stands between backticks is inline code. */
export function sentencesOfLine(line: string): Sentence[] {
  const paragraph: Sentence = { text: '', code: [] };
  plainParagraph(withinLimit(line))
    .text.split(/`([^`]+)`/)
    .forEach((part, at) => {
      if (at % 2 === 1) paragraph.code.push([paragraph.text.length, paragraph.text.length + part.length]);
      paragraph.text += part;
    });
  return splitSentences(paragraph);
}

/** A line of `{"text", "code"?}` as one sentence. Checked without zod, whose loading would slow a cold start. */
export function sentenceOfJson(line: string): Sentence {
  const record = JSON.parse(line.trim()) as { text?: unknown; code?: unknown } | null;
  const [text, code] = [record?.text, record?.code ?? []];
  if (typeof text !== 'string') throw new Error('"text" must be a string');
  const fits = (range: unknown): range is Range =>
    Array.isArray(range) &&
    range.length === 2 &&
    range.every(Number.isInteger) &&
    range[0] >= 0 &&
    range[0] <= range[1] &&
    range[1] <= text.length;
  if (!Array.isArray(code) || !code.every(fits))
    throw new Error('"code" must be a list of [start, end] within the text');
  return { text: withinLimit(text), code };
}

/** Labels a stream of sentences on every thread, and yields their records in order. */
export async function* labelSentences(
  extractor: Extractor,
  groups: AsyncIterable<Sentence[]> | Iterable<Sentence[]>,
): AsyncGenerator<SentenceRecord[]> {
  const running: Promise<SentenceRecord[]>[] = [];
  for await (const sentences of groups) {
    for (let at = 0; at < sentences.length; at += GROUP) {
      const group = sentences.slice(at, at + GROUP);
      const records = extractor
        .predict(group)
        .then((labels) => group.map(({ text, code }, n) => ({ text, code, ...labels[n]! })));
      records.catch(() => {}); // It is awaited below, in its turn.
      if (running.push(records) > 2 * extractor.threads) yield await running.shift()!;
    }
    // Input that trickles in, as from a program that waits for each answer, is answered as it comes.
    while (sentences.length < GROUP && running.length > 0) yield await running.shift()!;
  }
  for (const records of running) yield await records;
}

export async function labelAll(extractor: Extractor, sentences: Sentence[]): Promise<SentenceRecord[]> {
  const records: SentenceRecord[] = [];
  for await (const group of labelSentences(extractor, [sentences])) records.push(...group);
  return records;
}

export function labelText(extractor: Extractor, text: string): Promise<SentenceRecord[]> {
  return labelAll(extractor, text.split('\n').flatMap(sentencesOfLine));
}
