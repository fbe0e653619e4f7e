import { log } from '#shared/log';
import { recount } from '../ledger/counts.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { readCounts, type StoredName } from '../ledger/tallies.ts';
import type { Overrides } from '../resolve/overrides.ts';
import { type Resolution, type Resolved, resolve } from '../resolve/resolve.ts';
import { projectEdges } from './edges.ts';
import { aliasRows, entityRows, refreshUsage } from './entities.ts';
import { assignIds, type Node } from './ids.ts';
import { projectPosts } from './posts.ts';
import { record } from './report.ts';
import { Diff } from './rows.ts';
import { similarEdges } from './similar.ts';

export interface GraphSettings {
  /** Edges below this stay in the ledger but out of the graph. */
  minConfidence: number;
  /** Whether posts are nodes. */
  posts: boolean;
  overrides?: Overrides;
}

export const DEFAULT_MIN_CONFIDENCE = 0.85;
/** A name is an entity once its scores add up to this, or to a lower threshold for edges. */
const MIN_ENTITY_SCORE = 0.7;
/** Raise it when the rules of resolution or projection change, so that old graphs are projected afresh. */
const PROJECTION = 1;
/** From this many changed posts on, publishing takes long enough to be announced. */
const LONG_PUBLISH = 10_000;

/** Makes the graph what the ledger and the settings imply. Readers see the old graph or the new, never a mix. */
export function publish(ledger: Ledger, settings: GraphSettings): void {
  const { minConfidence, posts, overrides } = settings;
  const signature = JSON.stringify([PROJECTION, minConfidence, posts, overrides?.rules ?? []]);
  const afresh = signature !== ledger.meta('settings');
  if (!afresh && !ledger.value('SELECT 1 FROM documents WHERE stage > 0 LIMIT 1')) return;
  if (ledger.value(`SELECT 1 FROM documents WHERE stage > 0 LIMIT 1 OFFSET ${LONG_PUBLISH}`))
    log('info', 'Publishing the graph');
  if (afresh) announceDefaults(ledger.meta<string>('settings'), settings);
  recount(ledger);
  ledger.transaction(() => {
    const diff = new Diff(ledger);
    const counts = readCounts(ledger);
    const resolution = resolve(counts, overrides?.rules);
    for (const { rule, problem } of resolution.problems) {
      log(
        'warn',
        `${overrides?.path}, line ${overrides?.rules.find((other) => other === rule)?.line}: ${problem}, so \`${rule.text}\` does nothing`,
      );
    }
    const kept = resolution.entities.filter(
      ({ names }) =>
        names.reduce((sum, { weight }) => sum + weight, 0) >= 1000 * Math.min(MIN_ENTITY_SCORE, minConfidence),
    );
    const entityOf = new Map(kept.flatMap((entity) => entity.names.map((name) => [name as StoredName, entity])));
    const { ids, merges } = assignIds(ledger, kept, counts.names, entityOf);
    const nodes = kept.map((entity): Node => Object.assign(entity, { id: ids.get(entity)! }));
    const nodeOf = (name: StoredName): Node | undefined => entityOf.get(name) as Node | undefined;

    const moved = new Set(
      counts.names.filter(
        (name) => (nodeOf(name)?.id ?? null) !== name.entity || roleOf(name, nodeOf(name)) !== name.role,
      ),
    );
    const remapped = [...moved].filter((name) => (nodeOf(name)?.id ?? null) !== name.entity);
    ledger.each(
      'UPDATE names SET entity = value->>1, role = value->>2 FROM json_each(?1) WHERE names.id = value->>0',
      [...moved].map((name) => [name.id, nodeOf(name)?.id ?? null, roleOf(name, nodeOf(name))]),
    );
    const touched = new Set(
      [...remapped, ...counts.names.filter(({ dirty }) => dirty)].flatMap((name) =>
        [name.entity, nodeOf(name)?.id].filter((id) => id != null),
      ),
    );
    const living = new Set(ids.values());
    const usage = refreshUsage(
      ledger,
      [...touched].filter((id) => living.has(id)),
      [...touched].filter((id) => !living.has(id)),
    );

    const isDropped = dropper(resolution);
    // What a drop-edge rule covers changes as names merge and split.
    const dropping = JSON.stringify(
      resolution.droppedEdges.map(({ from, to }) => [from, to].map((side) => side.map((entity) => ids.get(entity)))),
    );
    const everyEdge = afresh || dropping !== ledger.meta('dropping');
    ledger.setMeta('dropping', dropping);
    projectEdges(ledger, diff, {
      pairs: counts.pairs,
      nodeOf,
      moved: (name) => everyEdge || moved.has(name),
      isDropped,
      minConfidence,
    });

    const entities = entityRows(nodes, usage, counts.pairs, nodeOf);
    const byId = new Map(nodes.map((node) => [node.id, node]));
    diff.replace('entity', entities);
    diff.merged(merges);
    diff.replace('alias', aliasRows(nodes));
    diff.replace(
      'similar',
      similarEdges(entities).filter(({ from, type, to }) => !isDropped(byId.get(from)!, type, byId.get(to)!)),
    );
    if (afresh) ledger.run('UPDATE documents SET stage = 2');
    else
      ledger.each(
        'UPDATE documents SET stage = 2 WHERE stage = 0 AND id IN (SELECT document FROM json_each(?1) CROSS JOIN mentions ON name = value)',
        remapped.map(({ id }) => id),
      );
    if (posts) projectPosts(ledger, diff);
    else diff.replace('post', []);

    ledger.run('UPDATE documents SET stage = 0 WHERE stage > 0');
    for (const table of ['pairs', 'names']) {
      ledger.run(`DELETE FROM ${table} WHERE posts = 0`);
      ledger.run(`UPDATE ${table} SET dirty = 0 WHERE dirty`);
    }
    ledger.setMeta('settings', signature);
    record(ledger, diff, nodes.length);
  });
}

/** Settings hold for one run, so a flag that was forgotten changes the graph. */
function announceDefaults(signature: string | undefined, now: GraphSettings): void {
  if (!signature) return;
  const [, minConfidence, posts, rules] = JSON.parse(signature) as [number, number, boolean, unknown[]];
  const dropped = [
    rules.length > 0 && !now.overrides && '--overrides',
    minConfidence !== now.minConfidence &&
      now.minConfidence === DEFAULT_MIN_CONFIDENCE &&
      `--min-confidence ${minConfidence}`,
    !posts && now.posts && '--no-posts',
  ].filter(Boolean);
  if (dropped.length > 0)
    log(
      'warn',
      `the last publish had ${dropped.join(' and ')}, and this one has not: \`skg load\` with the same flags brings that graph back`,
    );
}

/** All that a name's edges take from its entity, besides the id. */
function roleOf({ text }: StoredName, node: Node | undefined): string | null {
  return node ? `${node.type} ${node.scope} ${node.versions.get(text) ?? ''} ${node.name}` : null;
}

function dropper({ droppedEdges }: Resolution): (from: Resolved, type: string, to: Resolved) => boolean {
  return (from, type, to) =>
    droppedEdges.some((rule) => {
      const eitherWay = type !== 'USES' && type !== 'INCLUDES';
      return (
        rule.type === type &&
        ((rule.from.includes(from) && rule.to.includes(to)) ||
          (eitherWay && rule.from.includes(to) && rule.to.includes(from)))
      );
    });
}
