import { chooseSpans, possibleLinks } from './decode.ts';
import type { ModelDescription } from './description.ts';
import type { Network } from './model.ts';
import { openGraph, type Provider, piecesOf } from './runtime.ts';
import type { Span } from './windows.ts';

/** CARE: reads names off one table of piece pairs, and relations off the other at their first pieces. */
export async function openCare(folder: string, description: ModelDescription, provider: Provider): Promise<Network> {
  const session = await openGraph(folder, 'tables', provider);
  return {
    sessions: [session],
    async predict(windows) {
      const tables = await session.run(piecesOf(windows));
      return windows.map((window, n) => {
        const cell = (table: 'entities' | 'relations', i: number, j: number): Float32Array => {
          const [, size, , labels] = tables[table]!.dims as [number, number, number, number];
          const at = ((n * size + window.starts[i]!) * size + window.starts[j]!) * labels;
          return (tables[table]!.data as Float32Array).subarray(at, at + labels);
        };
        const found: Span[] = [];
        for (let first = 0; first < window.words.length; first++) {
          for (let last = first; last < window.words.length; last++) {
            const byType = cell('entities', first, last);
            const score = Math.max(...byType);
            if (score >= description.thresholds.entity)
              found.push({ first, last, score, byType, type: byType.indexOf(score) });
          }
        }
        const spans = chooseSpans(window, found, description.nesting);
        // Names that start together share their cells, and a relation belongs to the longest.
        const ends = [...spans.keys()].filter((at) => spans[at + 1]?.first !== spans[at]!.first);
        const links = ends.flatMap((left, place) =>
          // Where pairs hold several relations (WebNLG), a name can also relate to itself.
          ends.slice(description.multiRelation ? place : place + 1).flatMap((right) => {
            const [a, b] = [spans[left]!.first, spans[right]!.first];
            const chance = (type: number, forward: boolean): number =>
              (forward ? cell('relations', a, b) : cell('relations', b, a))[type]!;
            return possibleLinks(left, right, chance, description);
          }),
        );
        return { spans, links };
      });
    },
  };
}
