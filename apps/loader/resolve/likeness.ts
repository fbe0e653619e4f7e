import type { EntityType } from '#shared/ontology';
import { spellingKey, wordsOf } from './spelling.ts';

/** Types that the model seldom takes for each other, and that no one product is both of. */
const APART: Partial<Record<EntityType, EntityType[]>> = {
  Standard: ['Tool', 'Platform'],
  API: ['Tool', 'Language', 'Platform', 'Framework', 'Process'],
};

export function clearlyDifferent(a: EntityType, b: EntityType): boolean {
  return Boolean(APART[a]?.includes(b) || APART[b]?.includes(a));
}

const LINKING = new Set(['of', 'for', 'and', 'the', 'on', 'to', 'in', 'over', 'with', 'a', 'as']);

/**
 * Whether `short` is made of the beginnings of the words of `long`, in order: `JS`, `VS Code`, `ZeroMQ`.
 * It may pass over linking words and one other, and take one more letter from inside a word (`XML`, `HTML`).
 */
export function abbreviates(short: string, long: string): boolean {
  const letters = spellingKey(short).replace(/^\./, '');
  const words = wordsOf(long);
  if (
    words.length < 2 ||
    words.length > 12 ||
    letters.length < 2 ||
    letters.length > 16 ||
    letters.length > 0.75 * words.join('').length
  )
    return false;
  if (letters.length > 3 && words.join('').startsWith(letters)) return false;
  const match = (at: number, word: number, slack: number, used: number): boolean => {
    if (word === words.length) return at === letters.length && used >= 2;
    const text = words[word]!;
    if (letters[at] === '2' && word > 0 && match(at + 1, word, slack, used)) return true;
    if (text[0] === letters[at + 1] && letters[at] === text[0] && match(at + 2, word + 1, slack, used + 1)) return true;
    const from = text.startsWith('ex') && letters[at] === 'x' ? 1 : 0;
    for (let taken = 1; at + taken <= letters.length && text[from + taken - 1] === letters[at + taken - 1]; taken++) {
      if (match(at + taken, word + 1, slack, used + 1)) return true;
      if (
        slack > 0 &&
        at + taken < letters.length &&
        text.includes(letters[at + taken]!, taken) &&
        match(at + taken + 1, word + 1, slack - 1, used + 1)
      )
        return true;
    }
    return LINKING.has(text) ? match(at, word + 1, slack, used) : slack > 0 && match(at, word + 1, slack - 1, used);
  };
  return match(0, 0, letters.length > 2 ? 1 : 0, 0);
}

export function isSubsequence(short: string, long: string): boolean {
  let at = 0;
  for (const letter of long) if (letter === short[at]) at++;
  return at >= short.length;
}

/** Whether two long names are wordings of one: most of the shorter one's words are in the other. */
export function sameWording(a: string, b: string): boolean {
  if (spellingKey(a).replace(/s$/, '') === spellingKey(b).replace(/s$/, '')) return true;
  const [x, y] = [a, b].map(
    (name) =>
      new Set(
        wordsOf(name)
          .filter((word) => !LINKING.has(word))
          .map((word) => word.slice(0, 4)),
      ),
  );
  const shared = [...x!].filter((stem) => y!.has(stem)).length;
  return shared >= 2 && shared >= 0.75 * Math.min(x!.size, y!.size);
}
