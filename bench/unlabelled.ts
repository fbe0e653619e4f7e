import { sentencesOf } from '../apps/extractor/facts.ts';
import { isPasted } from '../apps/extractor/text/pasted.ts';
import { POSTS, type RawPost, readRecords, splitOf, threadOf, WIKIS, writeRecords } from './corpus.ts';

// The sentences of the training threads, for pre-training, distillation and the gate.

const posts = (await readRecords<RawPost>(POSTS)).filter((post) => splitOf(threadOf(post)) === 'train');
const wikis = (await readRecords<{ tag: string; text: string }>(WIKIS)).filter(({ tag }) => splitOf(tag) === 'train');
const sentences = [
  ...posts.flatMap(({ type, title, body }) => sentencesOf({ kind: type, title, body })),
  ...wikis.flatMap(({ text }) => sentencesOf({ kind: 'wiki', body: text })),
];
const distinct = [
  ...new Map(sentences.filter((sentence) => !isPasted(sentence)).map((sentence) => [sentence.text, sentence])).values(),
];
console.log(`${distinct.length} sentences in ${writeRecords('unlabelled.jsonl', distinct)}`);
