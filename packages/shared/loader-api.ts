import type { Document, PostBatch, Version } from './messages.ts';

/** What became of the rows of a batch, or of a run. Tag wikis and synonyms count as posts. */
export interface Tally {
  /** new + edited + deleted + unchanged + filtered + failed */
  posts: number;
  new: number;
  /** A new text, or the same text read by a new model. */
  edited: number;
  deleted: number;
  unchanged: number;
  filtered: number;
  failed: number;
  /** Known posts that the site confirmed it still has. Not among `posts`. */
  rechecked: number;
  sentences: number;
  notProse: number;
}

export const OUTCOMES = ['new', 'edited', 'deleted', 'unchanged', 'filtered', 'failed'] as const;

export function emptyTally(): Tally {
  return {
    posts: 0,
    new: 0,
    edited: 0,
    deleted: 0,
    unchanged: 0,
    filtered: 0,
    failed: 0,
    rechecked: 0,
    sentences: 0,
    notProse: 0,
  };
}

export function addTally(total: Tally, more: Tally): Tally {
  for (const field of Object.keys(total) as (keyof Tally)[]) total[field] += more[field];
  return total;
}

export interface Receipt {
  sequence: number;
  tally: Tally;
}

export interface Change {
  added: number;
  removed: number;
}

export interface Fact {
  from: string;
  type: string;
  to: string;
  support: number;
  evidence: string;
}

export interface GraphReport {
  /** In the whole graph. `relations` leaves out the inferred SIMILAR_TO edges. */
  entities: number;
  relations: number;
  changes: Record<'entities' | 'edges' | 'merges', Change>;
  topNewFacts: Fact[];
}

export interface Ending {
  /** Rows that are no post, such as a dump's moderator nominations. */
  ignored: number;
  /** Why the crawl ended early, if it did. */
  stopped?: string;
}

export interface RunReport extends Tally, GraphReport, Ending {
  run: string;
  started: string;
  seconds: number;
  models: string[];
  /** The first few. */
  failures: { where: string; reason: string }[];
  /** Why Neo4j is behind the ledger, if it is. */
  sinkError?: string;
}

export interface LedgerStatus {
  ledger: string;
  posts: number;
  entities: number;
  relations: number;
  cursors: Record<string, string>;
  failed: number;
  failures: RunReport['failures'];
  lastRun: RunReport | null;
}

export interface KnownPost {
  id: number;
  kind: 'question' | 'answer';
  deleted: boolean;
}

/** What other stages may ask of the loader. Each is safe to ask twice. */
export interface LoaderApi {
  /** Opens a run, and answers with the ledger's id. */
  begin(ask: { run: string }): string;
  /** Hands a source's cursor to this run, whose batches for it start at `sequence`. */
  checkpoint(ask: { run: string; source: string; sequence: number }): string | null;
  /** For each version: the model that has read this text, SUPERSEDED, or null if it needs reading. */
  compare(ask: { versions: Version[] }): (string | null)[];
  /** The tags of these questions, by key. */
  tagsOf(ask: { keys: string[] }): Record<string, string[]>;
  receipts(ask: { run: string; sequences: number[] }): Receipt[];
  /** The posts, or the tags, that have gone longest without a check and had none since `before`. */
  duePosts(ask: { site: string; before: number; limit: number }): KnownPost[];
  dueTags(ask: { site: string; before: number; limit: number }): string[];
  setAside(ask: { after: string; limit: number }): Document[];
  status(ask: object): LedgerStatus;
  /** Publishes the graph and closes the run. */
  finish(ask: { run: string } & Ending): Promise<RunReport>;
}

export type Ask = <K extends keyof LoaderApi>(
  question: K,
  ask: Parameters<LoaderApi[K]>[0],
) => Promise<Awaited<ReturnType<LoaderApi[K]>>>;

export function askOf(loader: LoaderApi): Ask {
  return (async (question, ask) => loader[question](ask as never)) as Ask;
}

/** How the crawler reaches the other stages: within its process, or through BullMQ. */
export interface Transport {
  ask: Ask;
  /** Ends with the batch's receipt, or with nothing if the batch was lost and must be sent again. */
  deliver(batch: PostBatch, attempt: number): Promise<Receipt | undefined>;
  /** How many batches may be without a receipt before the crawler waits. */
  window: number;
}
