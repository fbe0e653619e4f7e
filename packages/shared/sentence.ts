/** UTF-16 offsets, the end exclusive. */
export type Range = [start: number, end: number];

export interface Sentence {
  text: string;
  /** The parts that were inline code. */
  code: Range[];
}

export interface Mention {
  start: number;
  end: number;
  type: string;
  score?: number;
}

/** `head` and `tail` index the sentence's entities. */
export interface Triplet {
  head: number;
  tail: number;
  type: string;
  score?: number;
}

export interface Labels {
  entities: Mention[];
  relations: Triplet[];
}

export interface SentenceRecord extends Sentence, Labels {}
