import { z } from 'zod';
import { InputError, messageOf } from '#shared/errors';
import { readText } from '#shared/files';
import { type Score, scoreCounts } from '#shared/score';
import { readRows } from '../graph/rows.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { readCounts } from '../ledger/tallies.ts';
import { MERGE_EVIDENCE, resolve } from '../resolve/resolve.ts';

export interface AliasScore extends Score {
  falseMerges: [string, string][];
  missed: [string, string][];
}

/** A pair of listed names is predicted when both are aliases of one entity, in any letter case. */
function score(groups: string[][], entities: string[][]): AliasScore {
  const owners = Map.groupBy(
    entities.flatMap((aliases, entity) => aliases.map((alias) => ({ key: alias.toLowerCase(), entity }))),
    ({ key }) => key,
  );
  const names = groups.flatMap((group, at) =>
    group.map((name) => ({
      name,
      group: at,
      entities: owners.get(name.toLowerCase())?.map(({ entity }) => entity) ?? [],
    })),
  );
  const result = { right: 0, falseMerges: [] as [string, string][], missed: [] as [string, string][] };
  names.forEach((a, at) => {
    for (const b of names.slice(at + 1)) {
      const merged = a.entities.some((entity) => b.entities.includes(entity));
      if (merged && a.group === b.group) result.right++;
      else if (merged || a.group === b.group) result[merged ? 'falseMerges' : 'missed'].push([a.name, b.name]);
    }
  });
  const { right, falseMerges, missed } = result;
  return { ...scoreCounts(right, right + falseMerges.length, right, right + missed.length), falseMerges, missed };
}

/** Scores the published graph against `{"groups": [[name, ...], ...]}`, and the same counts resolved on less evidence. */
export async function scoreAliases(ledger: Ledger, path: string): Promise<Record<string, AliasScore>> {
  const text = await readText(path);
  let groups: string[][];
  try {
    ({ groups } = z.object({ groups: z.array(z.array(z.string())) }).parse(JSON.parse(text)));
  } catch (error) {
    throw new InputError(
      `${path} is not {"groups": [["name", ...], ...]}${error instanceof SyntaxError ? `: ${messageOf(error)}` : ''}`,
    );
  }
  const counts = readCounts(ledger);
  const using = (evidence: string[]): AliasScore =>
    score(
      groups,
      resolve(counts, [], evidence).entities.map(({ aliases }) => [...aliases.keys()]),
    );
  return {
    graph: score(
      groups,
      [...readRows(ledger, 'entity')].flat().map(({ aliases }) => aliases),
    ),
    'without tag synonyms': using(MERGE_EVIDENCE.filter((kind) => kind !== 'synonyms')),
    'spelling alone': using([]),
  };
}
