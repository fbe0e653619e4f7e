import type { Sentence } from '#shared/sentence';

export interface Word {
  text: string;
  start: number;
  end: number;
  /** No space stands before it, as before `js` in `Node.js`. */
  glued: boolean;
  code: boolean;
}

/** A run of letters and digits, or any other single character. Every name starts and ends on one. */
const WORD = /[\p{L}\p{N}\p{M}]+|\S/gu;

export function splitWords({ text, code }: Sentence): Word[] {
  const words: Word[] = [];
  let inCode: Uint8Array | undefined;
  for (const [start, end] of code) inCode = (inCode ?? new Uint8Array(text.length)).fill(1, start, end);
  let end = -1;
  for (const match of text.matchAll(WORD)) {
    const start = match.index;
    const glued = start === end;
    end = start + match[0].length;
    words.push({ text: match[0], start, end, glued, code: inCode?.[start] === 1 });
  }
  return words;
}
