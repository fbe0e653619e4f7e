import grafeo from '@grafeo-db/js';
import { messageOf } from '#shared/errors';
import type { Query, Rows } from '../query.ts';

// Runs queries on a snapshot in a process of its own, since only a process can be stopped in mid-query.

export type Message = 'opened' | Rows | { error: string };

const INTERNAL = new Set(['_id', '_source', '_target']);
const send = (message: Message): void => void process.send!(message);

function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value === 'bigint') return Number(value);
  if (typeof value !== 'object' || value === null || value instanceof Date) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, inner]) => (INTERNAL.has(key) ? [] : [[key, plain(inner)]])),
  );
}

const graph = grafeo.GrafeoDB.openReadOnly(process.argv[2]!);
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
process.on('message', ({ cypher, parameters }: Query) =>
  graph.executeCypher(cypher, parameters).then(
    (result) =>
      send({
        columns: result.columns,
        rows: result
          .toArray()
          .map((row) => Object.fromEntries(result.columns.map((column) => [column, plain(row[column])]))),
      }),
    (error) => send({ error: messageOf(error) }),
  ),
);
send('opened');
