import { z } from 'zod';
import { ENTITY_TYPES, RELATION_TYPES } from './ontology.ts';

const time = z.number();

/** What the ledger needs to tell which of two versions of a document stands. */
export const Version = z.object({
  /** Site and post id, tag or synonym: see `keys.ts`. */
  key: z.string(),
  /** Last edit, else creation, else 0; in milliseconds, like every time here. */
  edited: time,
  /** When the crawler saw it, with a fraction that keeps a file's rows in order. */
  seen: time,
  /** Of the title and body. */
  hash: z.string(),
  /** The latest time at which it is known to have existed. */
  alive: time,
  /** Set on a tombstone: the time by which it was gone. */
  deleted: time.optional(),
});
export type Version = z.infer<typeof Version>;

/** A post, tag wiki or tag synonym, without its body. */
export const Heading = Version.extend({
  site: z.string(),
  kind: z.enum(['question', 'answer', 'wiki', 'synonym']),
  /** The post's id, or the tag. */
  ref: z.string(),
  /** The id of an answer's question, or the tag that a synonym leads to. */
  parent: z.string().optional(),
  title: z.string().optional(),
  tags: z.array(z.string()).optional(),
  created: time.optional(),
  score: z.number().optional(),
  author: z.string().optional(),
  authorId: z.number().optional(),
  license: z.string().optional(),
});
export type Heading = z.infer<typeof Heading>;

/** Stands for any model: the ledger has a later version, so nothing needs extracting. */
export const SUPERSEDED = '*';

export const Document = Heading.extend({
  /** HTML; for a tag wiki, plain text. */
  body: z.string(),
  /** The model whose facts the ledger holds for this very text. */
  extractedBy: z.string().optional(),
});
export type Document = z.infer<typeof Document>;

const score = z.number().min(0).max(1);

/** A sentence in which names were found. */
export const Finding = z.object({
  text: z.string(),
  entities: z.array(z.tuple([z.number(), z.number(), z.enum(ENTITY_TYPES), score])),
  relations: z.array(z.tuple([z.number(), z.number(), z.enum(RELATION_TYPES), score])),
});
export type Finding = z.infer<typeof Finding>;

export const Failure = z.object({
  /** The document's key, or the file and line of a row that could not be read. */
  where: z.string(),
  reason: z.string(),
  /** Kept so that `skg retry` can run it again. */
  document: Document.optional(),
});
export type Failure = z.infer<typeof Failure>;

const Envelope = z.object({
  ledger: z.string(),
  source: z.string(),
  run: z.string(),
  sequence: z.number().int(),
  /** Where to go on from once this batch and all before it are stored. Null: from the start. */
  cursor: z.string().nullable(),
  /** Rows that the crawler's filters left out. */
  filtered: z.number().int(),
  failures: z.array(Failure),
});

export const PostBatch = Envelope.extend({ documents: z.array(Document) });
export type PostBatch = z.infer<typeof PostBatch>;

export const Extracted = Heading.extend({
  /** Absent where nothing was extracted: a tombstone, or a text that the ledger already has. */
  findings: z.array(Finding).optional(),
  /** A tag wiki's first sentence. */
  summary: z.string().optional(),
});
export type Extracted = z.infer<typeof Extracted>;

export const FactBatch = Envelope.extend({
  model: z.string(),
  documents: z.array(Extracted),
  sentences: z.number().int(),
  /** Sentences left out as pasted logs or code. */
  notProse: z.number().int(),
});
export type FactBatch = z.infer<typeof FactBatch>;

/** The `edited` of a document that only confirms that a post is still there, or still gone. */
export const SIGN_OF_LIFE = -1;
