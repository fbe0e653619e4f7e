import { InputError } from '#shared/errors';
import type { Sentence } from '#shared/sentence';
import { Speller, type TokenizerFile } from '../model/pieces.ts';
import { splitWords } from '../text/words.ts';

const MIN_SENTENCES = 6;

/**
 * Adds to the tokenizer the commonest words that it spells in several pieces.
 * Returns each new word's old pieces, in the order of the new ids.
 */
export function addWords(tokenizer: TokenizerFile, sentences: Sentence[], most: number): number[][] {
  const counts = new Map<string, number>();
  for (const sentence of sentences) {
    const words = splitWords(sentence).map(({ text }) => (tokenizer.normalizer?.lowercase ? text.toLowerCase() : text));
    for (const word of new Set(words)) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  const speller = new Speller(tokenizer);
  if (most > 0 && speller.byteLevel) throw new InputError('--add-words needs a BERT encoder, whose pieces are words');
  const chosen = [...counts]
    .filter(([word, count]) => count >= MIN_SENTENCES && /^[a-z][a-z\d]{1,30}$/i.test(word))
    .sort((a, b) => b[1] - a[1])
    .map(([word]) => ({ word, pieces: speller.idsOf(word) }))
    .filter(({ pieces }) => pieces.length > 1)
    .slice(0, most);
  let id = vocabularySize(tokenizer);
  for (const { word } of chosen) tokenizer.model.vocab[word] = id++;
  return chosen.map(({ pieces }) => pieces);
}

export function vocabularySize(tokenizer: TokenizerFile): number {
  const ids = [...Object.values(tokenizer.model.vocab), ...tokenizer.added_tokens.map(({ id }) => id)];
  return ids.reduce((most, id) => Math.max(most, id)) + 1;
}
