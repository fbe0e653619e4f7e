import neo4j from 'neo4j-driver';
import { codeOf, InputError, messageOf } from '#shared/errors';
import { type Query, READ_ONLY, type Rows, tooSlow } from '../query.ts';
import { Neo4j, type Neo4jOptions, withIntegers } from './connection.ts';

/** Nodes and relationships become their properties, as in the embedded graph. */
function plain(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (typeof value !== 'object' || value === null) return value;
  if (neo4j.isNode(value)) return { _labels: value.labels, ...(plain(value.properties) as object) };
  if (neo4j.isRelationship(value)) return { _type: value.type, ...(plain(value.properties) as object) };
  if (neo4j.isPath(value))
    return {
      nodes: plain([value.start, ...value.segments.map(({ end }) => end)]),
      edges: plain(value.segments.map(({ relationship }) => relationship)),
    };
  if (Object.getPrototypeOf(value) !== Object.prototype) return String(value);
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, plain(inner)]));
}

async function readNeo4j(connection: Neo4j, { cypher, parameters, timeoutSeconds }: Query): Promise<Rows> {
  const session = connection.driver.session({ database: connection.database, defaultAccessMode: 'READ' });
  const values = withIntegers(parameters);
  try {
    // Read access alone lets administration commands through, so the planner is asked what the query is.
    const { summary } = await session.run(
      /^\s*explain\b/i.test(cypher) ? cypher : `EXPLAIN ${cypher.replace(/^\s*profile\b/i, '')}`,
      values,
    );
    if (summary.queryType !== 'r') throw new InputError(READ_ONLY);
    const result = session.run(cypher, values, { timeout: Math.ceil(timeoutSeconds * 1000) });
    const [columns, { records }] = await Promise.all([result.keys(), result]);
    return { columns, rows: records.map((record) => plain(record.toObject()) as Record<string, unknown>) };
  } catch (error) {
    if (/TransactionTimedOut|Terminated/.test(codeOf(error))) throw tooSlow(timeoutSeconds);
    if (/AccessMode|Security.Forbidden/.test(codeOf(error))) throw new InputError(READ_ONLY);
    if (/^Neo.ClientError.(Statement|Procedure)/.test(codeOf(error)))
      throw new InputError(`the query is wrong: ${messageOf(error).split('\n')[0]}`);
    throw connection.explain(error);
  } finally {
    await session.close();
  }
}

export async function queryNeo4j(options: Neo4jOptions, query: Query): Promise<Rows> {
  const connection = await Neo4j.connect(options);
  return readNeo4j(connection, query).finally(() => connection.close());
}
