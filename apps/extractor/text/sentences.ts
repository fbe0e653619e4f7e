import type { Range, Sentence } from '#shared/sentence';

/** A stop ends a sentence only before a space, which spares `.NET`, `Node.js` and `v2.1`. */
const STOP = /(?<![.!?])[.!?]+["'”’)\]]{0,3} /g;
const NEVER_LAST =
  /(?:^|[^\p{L}.])(?:e\.? ?g|i\.? ?e|vs?|cf|viz|a\.k\.a|aka|w\.r\.t|approx|esp|incl|resp|ver|fig|mrs?|dr|prof)\.$/iu;
const SOMETIMES_LAST = /(?:\b(?:etc|inc|ltd|corp|al|ex|no|min|max)\.|\.\.|[.!?]["'”’)\]]+|\w!)$/i;

/** Splits a paragraph whose white space is single spaces. Inline code is never split. */
export function splitSentences({ text, code }: Sentence): Sentence[] {
  const sentences: Sentence[] = [];
  let start = 0;
  let firstCode = 0;
  let nextCode = 0;
  const cut = (end: number): void => {
    const raw = text.slice(start, end);
    const from = start + raw.length - raw.trimStart().length;
    const trimmed = raw.trim();
    const inside: Range[] = [];
    for (; firstCode < code.length && code[firstCode]![0] < end; firstCode++) {
      const [a, b] = code[firstCode]!;
      inside.push([Math.max(0, a - from), Math.min(trimmed.length, b - from)]);
    }
    if (/\p{L}/u.test(trimmed)) sentences.push({ text: trimmed, code: inside.filter(([a, b]) => a < b) });
    start = end;
  };
  for (const match of text.matchAll(STOP)) {
    const end = match.index + match[0].length - 1;
    while (nextCode < code.length && code[nextCode]![1] <= match.index) nextCode++;
    if (nextCode < code.length && code[nextCode]![0] <= match.index) continue;
    const before = text.slice(Math.max(start, end - 10), end);
    if (NEVER_LAST.test(before) || (SOMETIMES_LAST.test(before) && !/\p{Lu}/u.test(text[end + 1] ?? ''))) continue;
    cut(end);
  }
  cut(text.length);
  return sentences;
}

export function plainParagraph(text: string): Sentence {
  return { text: text.replace(/\s+/g, ' '), code: [] };
}
