import { candidateLister, type Extent, listPairs, spanRow } from './candidates.ts';
import { chooseSpans, possibleLinks } from './decode.ts';
import type { ModelDescription } from './description.ts';
import type { Network } from './model.ts';
import { integers, openGraph, type Provider, piecesOf } from './runtime.ts';
import type { Span, WindowLabels } from './windows.ts';

/** Pairs attend to each other, so their cost is quadratic: past this many, only nearer ones are read. */
const MAX_PAIRS = 250;

/** SCL-SKG in two steps: the encoder scores spans, and only sentences with two names score pairs. */
export async function openSclSkg(folder: string, description: ModelDescription, provider: Provider): Promise<Network> {
  const entities = await openGraph(folder, 'entities', provider);
  const relations = await openGraph(folder, 'relations', provider);
  const listCandidates = candidateLister(description);
  const columns = description.entityTypes.length + 1;
  const types = description.relationTypes.length;

  /** `scores` has a row for each candidate: the chance of none, then of each type. */
  const likelySpans = (candidates: Extent[], scores: Float32Array): Span[] => {
    const spans: Span[] = [];
    candidates.forEach((extent, row) => {
      const score = 1 - scores[row * columns]!;
      if (score < description.thresholds.entity) return;
      const byType = scores.subarray(row * columns + 1, (row + 1) * columns);
      spans.push({ ...extent, score, byType, type: byType.indexOf(Math.max(...byType)) });
    });
    return spans;
  };

  return {
    sessions: [entities, relations],
    async predict(windows) {
      const candidates = windows.map(listCandidates);
      const spanRows = candidates.flatMap((list, n) => list.map((extent) => [n, ...spanRow(windows[n]!, extent)]));
      if (spanRows.length === 0) return windows.map(() => ({ spans: [], links: [] }));
      const pieces = piecesOf(windows);
      const { hidden, scores } = await entities.run({ ...pieces, spans: integers(spanRows) });
      let row = 0;
      const results = candidates.map((list, n): WindowLabels => {
        const found = likelySpans(list, (scores!.data as Float32Array).subarray(row * columns));
        row += list.length;
        return { spans: chooseSpans(windows[n]!, found, description.nesting), links: [] };
      });

      const pairs = results.flatMap(({ spans }, n) =>
        listPairs(windows[n]!, spans, MAX_PAIRS).map((pair) => ({ ...pair, n })),
      );
      if (pairs.length === 0 || types === 0) return results;
      const answer = await relations.run({
        hidden: hidden!,
        ids: pieces.ids,
        pairs: integers(pairs.map((pair) => [pair.n, ...pair.row])),
      });
      const chances = answer.scores!.data as Float32Array;
      pairs.forEach(({ n, left, right }, at) => {
        const chance = (type: number, forward: boolean): number =>
          chances[(2 * at + (forward ? 0 : 1)) * types + type]!;
        results[n]!.links.push(...possibleLinks(left, right, chance, description));
      });
      return results;
    },
  };
}
