import type { ApiClient, Query } from './client.ts';
import type { Item } from './items.ts';

export const CLOCKS = { activity: 'last_activity_date', creation: 'creation_date' } as const;

/**
 * Every item from `min` to `max`, oldest first. It moves the window rather than turning pages, so
 * items that change meanwhile shift nothing, and it pages only within one crowded second.
 */
export async function* walk(
  client: ApiClient,
  method: string,
  sort: keyof typeof CLOCKS,
  query: Query & { min: number; max: number },
): AsyncGenerator<Item[]> {
  const timeOf = (item: Item): number => item[CLOCKS[sort]] ?? query.min;
  const idOf = (item: Item): string => `${item.answer_id ?? item.question_id ?? item.from_tag} ${timeOf(item)}`;
  let seen = new Set<string>();
  for (let { min } = query, page = 1; ; ) {
    const { items, has_more } = await client.get(method, { ...query, sort, order: 'asc', min, page });
    yield items.filter((item) => !seen.has(idOf(item)) && seen.add(idOf(item)));
    if (!has_more) return;
    const last = Math.max(min, ...items.map(timeOf));
    if (last === min) page++;
    else [min, page, seen] = [last, 1, new Set(items.map(idOf))];
  }
}

/** Every item for some ids, over as many pages as that takes. Fails rather than return a part. */
export async function lookUp(
  client: ApiClient,
  method: string,
  ids: (string | number)[],
  query: Query = {},
): Promise<Item[]> {
  const found: Item[] = [];
  for (let page = 1, more = ids.length > 0; more; page++) {
    const { items, has_more } = await client.get(method, { ...query, page }, ids);
    found.push(...items);
    more = has_more === true;
  }
  return found;
}
