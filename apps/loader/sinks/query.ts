import { ServiceError } from '#shared/errors';

export interface Query {
  cypher: string;
  parameters: Record<string, unknown>;
  timeoutSeconds: number;
}

export interface Rows {
  columns: string[];
  rows: Record<string, unknown>[];
}

export const READ_ONLY = 'skg query is read-only, and this query writes';

export const tooSlow = (seconds: number): Error =>
  new ServiceError(`the query took longer than ${seconds} s: narrow it, or raise --timeout`);
