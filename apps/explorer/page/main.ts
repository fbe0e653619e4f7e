import type { Neighbourhood } from '#shared/graph';
import { Canvas } from './canvas.ts';
import { byId, h } from './dom.ts';
import { mountFilters } from './filters.ts';
import { finder } from './finder.ts';
import { type Details, entityPanel, overviewPanel, pastePanel, pathPanel } from './panel.ts';
import { api, currentView, expanding, go, opening, urlWith } from './view.ts';

const [OVERVIEW_ENTITIES, NEIGHBOURS] = [100, 24];

/** Without WebGL the panel still does everything. */
function openCanvas(): Canvas | undefined {
  try {
    return new Canvas(byId('graph'), (id) => go(expanding(id)));
  } catch {
    byId('graph').replaceChildren(
      h('p', { class: 'soft', align: 'center' }, 'This browser has no WebGL, so the graph is not drawn.'),
    );
    return undefined;
  }
}

const canvas = openCanvas();
const setFilters = mountFilters(byId('filters') as HTMLFormElement);
const panel = byId('panel');
let drawn = '';

async function render(): Promise<void> {
  const address = location.href;
  const view = currentView();
  const { expanded, selected, to, text, types, relations, support } = view;
  const filter = { types, relations, support };
  const limit = Number(view.limit ?? (expanded.length > 0 ? NEIGHBOURS : OVERVIEW_ENTITIES));
  setFilters(view, limit);
  const [shown, details] = await Promise.all([
    to
      ? api<Neighbourhood>('path', { from: selected, to, ...filter })
      : api<Neighbourhood>('view', { id: expanded, limit: String(limit), ...filter }),
    selected && !to ? api<Details>('entity', { id: selected, ...filter }) : undefined,
  ]);
  const content =
    text !== undefined
      ? await pastePanel(text)
      : to
        ? pathPanel(shown)
        : details
          ? entityPanel(details)
          : overviewPanel(shown);
  if (address !== location.href) return;
  if (drawn !== (drawn = JSON.stringify([shown, selected]))) canvas?.show(shown, selected);
  const hadFocus = panel.contains(document.activeElement);
  panel.replaceChildren(...content);
  panel.scrollTop = 0;
  (panel.querySelector('textarea') ?? (hadFocus ? panel : undefined))?.focus();
  document.title = details ? `${details.entity.name} · skg` : 'skg';
  byId('status').textContent = `${shown.entities.length} entities, ${shown.edges.length} edges`;
}

function setTheme(theme: 'light' | 'dark'): void {
  document.documentElement.dataset.theme = theme;
  canvas?.setTheme(theme);
}

const dark = matchMedia('(prefers-color-scheme: dark)');
const followTheme = (): void =>
  setTheme((localStorage.getItem('theme') as 'light' | 'dark' | null) ?? (dark.matches ? 'dark' : 'light'));
const refresh = (): Promise<void> =>
  render().catch((error) =>
    panel.replaceChildren(h('h2', {}, 'That did not work'), h('p', { role: 'alert' }, error.message)),
  );

byId('search').append(
  finder('hits', 'Search names and aliases ( / )', ({ id }) => {
    panel.focus();
    go(opening(id));
  }),
);
byId('paste').addEventListener('click', () => go(urlWith({ text: '' })));
byId('theme').addEventListener('click', () => {
  localStorage.setItem('theme', document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark');
  followTheme();
});
dark.addEventListener('change', followTheme);
addEventListener('popstate', refresh);
addEventListener('click', (event) => {
  const anchor = (event.target as Element).closest('a');
  if (!anchor || anchor.target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(anchor.href);
});
addEventListener('keydown', (event) => {
  if (event.key !== '/' || (event.target as Element).matches('input[type="search"], textarea')) return;
  event.preventDefault();
  byId('search').querySelector('input')!.focus();
});
followTheme();
refresh();
