import { Tokenizer } from '@huggingface/tokenizers';
import type { Word } from '../text/words.ts';

export interface TokenizerFile {
  model: { vocab: Record<string, number> };
  normalizer: { lowercase?: boolean } | null;
  pre_tokenizer: { type: string } | null;
  added_tokens: { id: number }[];
}

/** A shape is letter case (8) × place in the word (4) × inline code (2). */
export const SHAPES = 64;
const [AFTER_SPACE, GLUED, HUMP, CONTINUED] = [0, 8, 16, 24];
const CODE = 32;
const CASES = [
  /^\p{N}+$/u,
  /^[^\p{L}\p{N}]/u,
  /^\P{Lu}+$/u,
  /^\p{Lu}$/u,
  /^\P{Ll}+$/u,
  /^\p{Lu}\P{Lu}+$/u,
  /^\p{Lu}/u,
  /./su,
];
const HUMPS = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;

/** A hash or a base64 run says no more after this many pieces. */
const MAX_WORD_PIECES = 10;
const MAX_WORD_CHARACTERS = 80;
const CACHED_WORDS = 100_000;

interface Spelling {
  ids: number[];
  shapes: number[];
}

/** Turns words into the encoder's word pieces, each with the shape that an uncased vocabulary loses. */
export class Speller {
  readonly cls: number;
  readonly sep: number;
  readonly mask: number;
  /** A byte-level vocabulary has its own pieces for a word after a space, and for each hump. */
  readonly byteLevel: boolean;
  readonly #unknown: number;
  readonly #tokenizer: Tokenizer;
  readonly #cache = new Map<string, Spelling>();

  constructor(file: TokenizerFile) {
    this.#tokenizer = new Tokenizer(file, {});
    this.byteLevel = file.pre_tokenizer?.type === 'ByteLevel';
    const idOf = (token: string): number => this.#tokenizer.token_to_id(token)!;
    this.cls = idOf('[CLS]');
    this.sep = idOf('[SEP]');
    this.mask = idOf('[MASK]');
    this.#unknown = idOf('[UNK]');
  }

  /** The tokenizer's own pieces for some text. */
  idsOf(text: string): number[] {
    const { ids } = this.#tokenizer.encode(text, { add_special_tokens: false });
    return ids.length > 0 ? ids : [this.#unknown];
  }

  size(word: Word): number {
    return this.#spell(word).ids.length;
  }

  append(word: Word, ids: number[], shapes: number[]): void {
    const spelling = this.#spell(word);
    const code = word.code ? CODE : 0;
    for (let at = 0; at < spelling.ids.length; at++) {
      ids.push(spelling.ids[at]!);
      shapes.push(spelling.shapes[at]! + code + (at === 0 && word.glued ? GLUED : 0));
    }
  }

  #spell({ text: bare, glued }: Word): Spelling {
    const word = this.byteLevel && !glued ? ` ${bare}` : bare;
    let spelling = this.#cache.get(word);
    if (spelling) return spelling;
    const text = word.slice(0, MAX_WORD_CHARACTERS);
    const letterCase = CASES.findIndex((pattern) => pattern.test(text.trimStart()));
    const whole = this.idsOf(text);
    // `NullPointerException` reads better, and shorter, as three known words.
    const humps = whole.length > 1 && !this.byteLevel ? text.split(HUMPS) : [];
    const parts = humps.length > 1 ? humps.map((hump) => this.idsOf(hump)) : [whole];
    const places = parts.flatMap((part, n) => part.map((_, at) => (at > 0 ? CONTINUED : n > 0 ? HUMP : AFTER_SPACE)));
    spelling = {
      ids: parts.flat().slice(0, MAX_WORD_PIECES),
      shapes: places.slice(0, MAX_WORD_PIECES).map((place) => place + letterCase),
    };
    if (this.#cache.size >= CACHED_WORDS) this.#cache.clear();
    // A copy, since a slice of a sentence would keep its whole post alive.
    if (word.length <= MAX_WORD_CHARACTERS) this.#cache.set(Buffer.from(word).toString(), spelling);
    return spelling;
  }
}
