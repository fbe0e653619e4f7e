import { InputError } from '#shared/errors';
import { DEFAULT_DATA } from '#shared/paths';
import type { Neo4jOptions } from '../sinks/neo4j/connection.ts';
import type { Rows } from '../sinks/query.ts';
import { COOKBOOK } from './cookbook.ts';

export interface QueryOptions extends Partial<Neo4jOptions> {
  /** Default: .skg. Not used with `neo4j`. */
  data?: string;
  parameters?: Record<string, unknown>;
  /** In seconds. Default: 30. */
  timeout?: number;
}

/** Runs read-only Cypher on Neo4j if one is named, and else on the embedded graph. */
export async function runQuery(cypher: string, options: QueryOptions = {}): Promise<Rows> {
  const { neo4j, data = DEFAULT_DATA, parameters = {}, timeout = 30 } = options;
  const query = { cypher: cypher.replace(/;\s*$/, ''), parameters, timeoutSeconds: timeout };
  if (neo4j) return (await import('../sinks/neo4j/query.ts')).queryNeo4j({ ...options, neo4j }, query);
  return (await import('../sinks/embedded/query.ts')).queryEmbedded(data, query);
}

export function savedCypher(name: string, parameters: Record<string, unknown>): string {
  const recipe = Object.hasOwn(COOKBOOK, name) ? COOKBOOK[name]! : undefined;
  if (!recipe) throw new InputError(`the cookbook has no "${name}": it has ${Object.keys(COOKBOOK).join(', ')}`);
  if (String(Object.keys(parameters).sort()) !== String(recipe.parameters.toSorted())) {
    throw new InputError(
      `"${name}" takes ${recipe.parameters.map((parameter) => `--param ${parameter}=...`).join(' ') || 'no parameters'}`,
    );
  }
  return recipe.cypher;
}
