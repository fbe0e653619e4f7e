import { messageOf } from '#shared/errors';
import type { Window } from './windows.ts';

// ONNX Runtime gives its errors no code, only text.
const OUT_OF_MEMORY = /out of memory|failed to allocate|allocation failed|ALLOC_FAILED/i;

/** Runs windows in batches of like length, and halves the batch for good when memory runs out. */
export class Batcher {
  #pieces: number;

  /** `pieces` is the most that a padded batch may hold; 0 means one window at a time. */
  constructor(pieces: number) {
    this.#pieces = pieces;
  }

  async map<T>(windows: Window[], run: (batch: Window[]) => Promise<T[]>): Promise<T[]> {
    const order = windows.map((_, at) => at).sort((a, b) => windows[b]!.ids.length - windows[a]!.ids.length);
    const results = new Array<T>(windows.length);
    for (let next = 0; next < order.length; ) {
      const longest = windows[order[next]!]!.ids.length;
      const places = order.slice(next, next + Math.max(1, Math.floor(this.#pieces / longest)));
      try {
        const found = await run(places.map((at) => windows[at]!));
        for (const [n, at] of places.entries()) results[at] = found[n]!;
        next += places.length;
      } catch (error) {
        if (places.length === 1 || !OUT_OF_MEMORY.test(messageOf(error))) throw error;
        this.#pieces = (places.length * longest) / 2;
      }
    }
    return results;
  }
}
