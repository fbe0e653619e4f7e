/** Everything that the page shows. It lives in the URL, so every view can be linked to. */
export interface View {
  /** Entities shown with their neighbours. With none, the best-known entities are shown. */
  expanded: string[];
  selected?: string;
  /** Shows the path from the selected entity to this one. */
  to?: string;
  /** The pasted text; an empty string opens the box. */
  text?: string;
  types?: string;
  relations?: string;
  support?: string;
  limit?: string;
}

const SINGLE = ['selected', 'to', 'types', 'relations', 'support', 'limit'] as const;

export function currentView(): View {
  const query = new URLSearchParams(location.search);
  // Pasted text goes behind the #, which no server or log sees.
  const text = new URLSearchParams(location.hash.slice(1)).get('text') ?? undefined;
  return {
    expanded: query.getAll('id'),
    text,
    ...Object.fromEntries(SINGLE.map((name) => [name, query.get(name) ?? undefined])),
  };
}

function queryOf(values: Record<string, string | string[] | undefined>): URLSearchParams {
  return new URLSearchParams(
    Object.entries(values).flatMap(([name, value]) => [value ?? []].flat().map((item) => [name, item])),
  );
}

/** The address of the current view with some changes. */
export function urlWith(change: Partial<View>): string {
  const { expanded, text, ...rest } = { ...currentView(), ...change };
  return `/?${queryOf({ id: expanded, ...rest })}${text === undefined ? '' : `#${queryOf({ text })}`}`;
}

export function go(url: string): void {
  history.pushState(null, '', url);
  dispatchEvent(new PopStateEvent('popstate'));
}

const MOST_EXPANDED = 50;

/** Adds an entity's neighbours to the view, and selects it. */
export function expanding(id: string): string {
  const expanded = [...new Set([...currentView().expanded, id])].slice(-MOST_EXPANDED);
  return urlWith({ expanded, selected: id, to: undefined, text: undefined });
}

export const opening = (id: string): string =>
  urlWith({ expanded: [id], selected: id, to: undefined, text: undefined });

export async function api<T>(path: string, values: Parameters<typeof queryOf>[0], init?: RequestInit): Promise<T> {
  const response = await fetch(`/api/${path}?${queryOf(values)}`, init);
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}
