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
  /** In soft labels, the chance of each type. The rest is the chance that it is no name. */
  chances?: Record<string, number>;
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
  /** In soft labels, every relation that the model thought possible, chosen or not. */
  chances?: (Triplet & { score: number })[];
}

export interface SentenceRecord extends Sentence, Labels {}
