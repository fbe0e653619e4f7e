import type { Word } from '../text/words.ts';
import type { Speller } from './pieces.ts';

/** As much of a sentence as the encoder reads at once. */
export interface Window {
  words: Word[];
  ids: number[];
  shapes: number[];
  /** Word n has the pieces from `starts[n]` up to `starts[n + 1]`. */
  starts: number[];
  /** Of the overlapping windows, this one answers for the names that start at these offsets. */
  owns: [from: number, to: number];
}

/** Covers all the words, with windows that overlap by a third. Most sentences are one window. */
export function splitWindows(words: Word[], speller: Speller, maxPieces: number): Window[] {
  const windows: Window[] = [];
  for (let from = 0, owned = 0; from < words.length; ) {
    const window: Window = { words: [], ids: [speller.cls], shapes: [0], starts: [], owns: [owned, Infinity] };
    let to = from;
    for (; to < words.length && window.ids.length + speller.size(words[to]!) < maxPieces; to++) {
      window.words.push(words[to]!);
      window.starts.push(window.ids.length);
      speller.append(words[to]!, window.ids, window.shapes);
    }
    window.starts.push(window.ids.length);
    window.ids.push(speller.sep);
    window.shapes.push(0);
    windows.push(window);
    if (to === words.length) break;
    from = to - Math.floor((to - from) / 3);
    owned = window.owns[1] = words[(from + to) >> 1]!.start;
  }
  return windows;
}

/** Some words of a window, `last` included, with a type's index. */
export interface Span {
  first: number;
  last: number;
  type: number;
  score: number;
  /** The chance of each type, where the span was predicted. */
  byType?: Float32Array;
}

/** `head` and `tail` index the window's spans. */
export interface Link {
  head: number;
  tail: number;
  type: number;
  score: number;
}

export interface WindowLabels {
  spans: Span[];
  links: Link[];
}
